// Inner products of rows with directions. Both are first packed into panels: four rows side by side, column
// after column, so that the inner loop reads straight ahead. A row's result never depends on its neighbours.

/** Rows are taken in runs of about this size, which stay in the cache while the directions pass. */
const RUN_BYTES: usize = 131_072;

/**
 * Packs row-major `data`, less `centre` (`dims` values), into `panels`, which needs room for `rows` rounded up
 * to a multiple of 4; the last row fills the rest.
 */
export function packRows(data: usize, rows: i32, dims: i32, centre: usize, panels: usize): void {
  const rowBytes = usize(dims) << 3;
  const lastRow = data + usize(rows - 1) * rowBytes;
  for (let row0 = data; row0 <= lastRow; row0 += rowBytes << 2) {
    const row1 = min(row0 + rowBytes, lastRow);
    const row2 = min(row1 + rowBytes, lastRow);
    const row3 = min(row2 + rowBytes, lastRow);
    for (let column: usize = 0; column < rowBytes; column += 8, panels += 32) {
      const middle = v128.load64_splat(centre + column);
      const low = f64x2.sub(v128.load64_lane(row1 + column, v128.load64_zero(row0 + column), 1), middle);
      const high = f64x2.sub(v128.load64_lane(row3 + column, v128.load64_zero(row2 + column), 1), middle);
      v128.store(panels, low);
      v128.store(panels, high, 16);
    }
  }
}

/** A run of row panels against one panel of directions a, b, c and d, with all sixteen sums in registers. */
function projectRun(
  panels: usize,
  end: usize,
  directions: usize,
  panelBytes: usize,
  out: usize,
  stride: usize,
): void {
  const directionsEnd = directions + panelBytes;
  for (; panels < end; out += 32) {
    let aLow = f64x2.splat(0);
    let aHigh = aLow;
    let bLow = aLow;
    let bHigh = aLow;
    let cLow = aLow;
    let cHigh = aLow;
    let dLow = aLow;
    let dHigh = aLow;
    let at = directions;
    do {
      const low = v128.load(panels);
      const high = v128.load(panels, 16);
      let factor = v128.load64_splat(at);
      aLow = f64x2.add(aLow, f64x2.mul(low, factor));
      aHigh = f64x2.add(aHigh, f64x2.mul(high, factor));
      factor = v128.load64_splat(at, 8);
      bLow = f64x2.add(bLow, f64x2.mul(low, factor));
      bHigh = f64x2.add(bHigh, f64x2.mul(high, factor));
      factor = v128.load64_splat(at, 16);
      cLow = f64x2.add(cLow, f64x2.mul(low, factor));
      cHigh = f64x2.add(cHigh, f64x2.mul(high, factor));
      factor = v128.load64_splat(at, 24);
      dLow = f64x2.add(dLow, f64x2.mul(low, factor));
      dHigh = f64x2.add(dHigh, f64x2.mul(high, factor));
      panels += 32;
      at += 32;
    } while (at < directionsEnd);
    v128.store(out, aLow);
    v128.store(out, aHigh, 16);
    v128.store(out + stride, bLow);
    v128.store(out + stride, bHigh, 16);
    v128.store(out + 2 * stride, cLow);
    v128.store(out + 2 * stride, cHigh, 16);
    v128.store(out + 3 * stride, dLow);
    v128.store(out + 3 * stride, dHigh, 16);
  }
}

/**
 * Projects packed rows on packed directions. Slice s goes to `out + s * stride` (bytes). Both `rows` and
 * `slices` are rounded up to a multiple of 4, and `out` needs room for that.
 */
export function project(
  panels: usize,
  rows: i32,
  dims: i32,
  directions: usize,
  slices: i32,
  out: usize,
  stride: usize,
): void {
  const panelBytes = usize(dims) << 5;
  const runPanels = max<usize>(RUN_BYTES / panelBytes, 4);
  const end = panels + usize((rows + 3) >> 2) * panelBytes;
  for (; panels < end; panels += runPanels * panelBytes, out += runPanels << 5) {
    const runEnd = min(panels + runPanels * panelBytes, end);
    for (let slice: usize = 0; slice < usize(slices); slice += 4) {
      projectRun(
        panels,
        runEnd,
        directions + (slice >> 2) * panelBytes,
        panelBytes,
        out + slice * stride,
        stride,
      );
    }
  }
}
