// Costs, a tile at a time: between two sets of points, or as given. The simplex itself never sees a point.
//
// Points lie in panels of four, each panel holding four values for one dimension after another. Costs are
// built from coordinate differences, so they are accurate at any distance from the origin.
import { Arcs, Floats, Ints } from './arrays';
import { listedCost, setListedArcs } from './listed-arcs';

export const TILE_ROWS: i32 = 4;
export const TILE_COLUMNS: i32 = 256;

const SUM_OF_SQUARES: i32 = 0;
const SUM_OF_SIZES: i32 = 1;
// These two take the place of a fold where costs are given.
const MATRIX: i32 = -1;
const LISTED: i32 = -2;

export let tile = changetype<Floats>(0);
/** Readers of a tile take any cost above this as equal to it. */
export let costCap: f64;
export let rowPanels: usize;
export let columnPanels: usize;
export let dimensions: i32;
let panelBytes: i32;
let fold: i32;
let exponent: f64;
let matrix = changetype<Floats>(0);
let matrixStride: i32;

/** A cost is the fold of the coordinate differences, to the power `power`. */
export function bindCosts(
  rows: usize,
  columns: usize,
  dims: i32,
  foldKind: i32,
  power: f64,
  cap: f64,
  scratch: Floats,
): void {
  rowPanels = rows;
  columnPanels = columns;
  dimensions = dims;
  panelBytes = 32 * dims;
  fold = foldKind;
  exponent = power;
  costCap = cap;
  tile = scratch;
}

/** Costs are the cells of a row-major matrix, padded to whole groups of four rows and columns. */
export function bindMatrix(cells: Floats, stride: i32, cap: f64, scratch: Floats): void {
  fold = MATRIX;
  matrix = cells;
  matrixStride = stride;
  costCap = cap;
  tile = scratch;
}

/** Costs are those of a list of arcs, and fill no tiles. */
export function bindListedArcs(arcs: Arcs, starts: Ints, cap: f64): void {
  fold = LISTED;
  setListedArcs(arcs, starts);
  costCap = cap;
}

export function costsAreListed(): bool {
  return fold === LISTED;
}

// Folds are types, not values, so that each gets a loop of its own with no branch inside.
@unmanaged
class SumOfSquares {
  @inline term(gap: v128): v128 {
    return f64x2.mul(gap, gap);
  }
  @inline join(total: v128, term: v128): v128 {
    return f64x2.add(total, term);
  }
}

@unmanaged
class SumOfSizes {
  @inline term(gap: v128): v128 {
    return f64x2.abs(gap);
  }
  @inline join(total: v128, term: v128): v128 {
    return f64x2.add(total, term);
  }
}

@unmanaged
class LargestSize {
  @inline term(gap: v128): v128 {
    return f64x2.abs(gap);
  }
  @inline join(total: v128, term: v128): v128 {
    return f64x2.pmax(total, term);
  }
}

/** Two rows against `count` columns, four columns at a time. */
function foldTwoRows<Fold>(rows: usize, columns: usize, count: i32, out: usize): void {
  const kind = changetype<Fold>(0);
  const bytes = <usize>panelBytes;
  for (const end = out + 8 * count; out < end; out += 32, columns += bytes) {
    let low = v128.load(columns);
    let high = v128.load(columns, 16);
    let first = v128.load64_splat(rows);
    let second = v128.load64_splat(rows, 8);
    let firstLow = kind.term(f64x2.sub(first, low));
    let firstHigh = kind.term(f64x2.sub(first, high));
    let secondLow = kind.term(f64x2.sub(second, low));
    let secondHigh = kind.term(f64x2.sub(second, high));
    for (let offset: usize = 32; offset < bytes; offset += 32) {
      low = v128.load(columns + offset);
      high = v128.load(columns + offset, 16);
      first = v128.load64_splat(rows + offset);
      second = v128.load64_splat(rows + offset, 8);
      firstLow = kind.join(firstLow, kind.term(f64x2.sub(first, low)));
      firstHigh = kind.join(firstHigh, kind.term(f64x2.sub(first, high)));
      secondLow = kind.join(secondLow, kind.term(f64x2.sub(second, low)));
      secondHigh = kind.join(secondHigh, kind.term(f64x2.sub(second, high)));
    }
    v128.store(out, firstLow);
    v128.store(out, firstHigh, 16);
    v128.store(out, secondLow, 8 * TILE_COLUMNS);
    v128.store(out, secondHigh, 8 * TILE_COLUMNS + 16);
  }
}

/** Square roots and products serve every whole or half order; only other orders pay for `pow`. */
function raise(start: usize, count: i32): void {
  const end = start + 8 * count;
  const quarters = <i32>(4 * exponent);
  if (<f64>quarters !== 4 * exponent) {
    for (let at = start; at < end; at += 8) store<f64>(at, Math.pow(load<f64>(at), exponent));
  } else if (quarters === 2) {
    for (let at = start; at < end; at += 16) v128.store(at, f64x2.sqrt(v128.load(at)));
  } else {
    for (let at = start; at < end; at += 16) {
      let base = v128.load(at);
      let power = f64x2.splat(1);
      if (quarters & 3) {
        const squareRoot = f64x2.sqrt(base);
        if (quarters & 2) power = squareRoot;
        if (quarters & 1) power = f64x2.mul(power, f64x2.sqrt(squareRoot));
      }
      for (let bits = quarters >> 2; bits !== 0; bits >>= 1) {
        if (bits & 1) power = f64x2.mul(power, base);
        base = f64x2.mul(base, base);
      }
      v128.store(at, power);
    }
  }
}

/** Fills the tile with the costs of four rows against `count` columns. All three are multiples of four. */
export function fillTile(firstRow: i32, firstColumn: i32, count: i32): void {
  if (fold === MATRIX) {
    for (let row = 0; row < TILE_ROWS; row++) {
      const cells = matrix.address((firstRow + row) * matrixStride + firstColumn);
      memory.copy(tile.address(row * TILE_COLUMNS), cells, 8 * count);
    }
    return;
  }
  const columns = columnPanels + (firstColumn >> 2) * panelBytes;
  for (let row = 0; row < TILE_ROWS; row += 2) {
    const rows = rowPanels + (firstRow >> 2) * panelBytes + 8 * row;
    const out = tile.address(row * TILE_COLUMNS);
    if (fold === SUM_OF_SQUARES) foldTwoRows<SumOfSquares>(rows, columns, count, out);
    else if (fold === SUM_OF_SIZES) foldTwoRows<SumOfSizes>(rows, columns, count, out);
    else foldTwoRows<LargestSize>(rows, columns, count, out);
  }
  if (exponent === 1) return;
  for (let row = 0; row < TILE_ROWS; row++) raise(tile.address(row * TILE_COLUMNS), count);
}

/** Taken from a tile, so that a pair costs the same to the last bit wherever it is priced. */
export function pairCost(row: i32, column: i32): f64 {
  if (fold === LISTED) return min(listedCost(row, column), costCap);
  fillTile(row & ~3, column & ~3, 4);
  return min(tile[(row & 3) * TILE_COLUMNS + (column & 3)], costCap);
}

export function isSquaredEuclidean(): bool {
  return fold === SUM_OF_SQUARES && exponent === 1;
}

export function isEuclidean(): bool {
  return fold === SUM_OF_SQUARES && exponent === 0.5;
}

export function coordinate(panels: usize, point: i32, dim: i32): f64 {
  return load<f64>(panels + (point >> 2) * panelBytes + 32 * dim + 8 * (point & 3));
}

/** The euclidean distance or its square, added up in the same order as in a tile. */
export function euclideanCost(row: i32, column: i32): f64 {
  const bytes = <usize>panelBytes;
  const from = rowPanels + (row >> 2) * panelBytes + 8 * (row & 3);
  const to = columnPanels + (column >> 2) * panelBytes + 8 * (column & 3);
  let total: f64 = 0;
  for (let offset: usize = 0; offset < bytes; offset += 32) {
    const gap = load<f64>(from + offset) - load<f64>(to + offset);
    total += gap * gap;
  }
  return exponent === 1 ? total : sqrt(total);
}
