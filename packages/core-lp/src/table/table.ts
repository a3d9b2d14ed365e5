import { MongeflowError, type Samples } from '@mongeflow/base';
import { describeValue, invalidCost, isList, readCostMatrix } from '@mongeflow/base/internal';
import { requireListableSize, requireStorableSize } from '../options.js';

/** The allowed pairings, in any order, each listed once. All others are forbidden. */
export interface SparseCosts {
  /** For each pairing, its index in `a`. */
  readonly xRows: ArrayLike<number>;
  /** For each pairing, its index in `b`. */
  readonly yRows: ArrayLike<number>;
  /** For each pairing, the cost of moving one unit of mass. */
  readonly costs: ArrayLike<number>;
}

/** Costs in row-major order. `Infinity` forbids a pairing, as does leaving it out. */
export interface Table {
  readonly rows: number;
  readonly columns: number;
  readonly values: Float64Array;
  /** Where each row starts in `values`, and then where the last one ends. */
  readonly starts: Int32Array;
  /** The column of each value. Absent where every row is complete. */
  readonly columnOf?: Int32Array;
}

export function denseTable(values: Float64Array, rows: number, columns: number): Table {
  return { rows, columns, values, starts: new Int32Array(rows + 1).map((_, row) => row * columns) };
}

export function valueAt({ values, starts, columnOf }: Table, row: number, column: number): number {
  if (!columnOf) return values[starts[row] + column];
  for (let low = starts[row], high = starts[row + 1]; low < high;) {
    const middle = (low + high) >> 1;
    if (columnOf[middle] === column) return values[middle];
    if (columnOf[middle] < column) low = middle + 1;
    else high = middle;
  }
  return Infinity;
}

export function forEachAllowed(
  { rows, values, starts, columnOf }: Table,
  visit: (row: number, column: number, value: number) => void,
): void {
  for (let row = 0; row < rows; row++) {
    for (let start = starts[row], end = starts[row + 1], k = start; k < end; k++) {
      if (values[k] < Infinity) visit(row, columnOf ? columnOf[k] : k - start, values[k]);
    }
  }
}

function requireIndices(indices: ArrayLike<number>, name: string, count: number, side: string): void {
  for (let k = 0; k < indices.length; k++) {
    if (Number.isInteger(indices[k]) && indices[k] >= 0 && indices[k] < count) continue;
    throw new MongeflowError(
      'invalid-cost',
      `cost.${name}[${k}] is ${describeValue(indices[k])}; expected an index into ${side}, from 0 to ${count - 1}`,
    );
  }
}

/** A stable counting sort of `items`, and where each key starts in it. */
function sortByKey(items: Int32Array, keyOf: ArrayLike<number>, keys: number): [Int32Array, Int32Array] {
  const starts = new Int32Array(keys + 1);
  for (let k = 0; k < items.length; k++) starts[keyOf[k] + 1]++;
  for (let key = 0; key < keys; key++) starts[key + 1] += starts[key];
  const next = starts.slice();
  const sorted = new Int32Array(items.length);
  for (const item of items) sorted[next[keyOf[item]]++] = item;
  return [sorted, starts];
}

function readSparse({ xRows, yRows, costs }: SparseCosts, rows: number, columns: number): Table {
  const lists = [xRows, yRows, costs];
  if (!lists.every((list) => isList(list) && list.length === xRows.length)) {
    const found = lists.map((list) => (isList(list) ? `${list.length} long` : describeValue(list)));
    throw new MongeflowError(
      'invalid-cost',
      `cost.xRows, cost.yRows and cost.costs are ${found.join(', ')}; expected three lists of one length`,
    );
  }
  requireListableSize(rows, columns, costs.length);
  requireIndices(xRows, 'xRows', rows, 'a');
  requireIndices(yRows, 'yRows', columns, 'b');
  const [byColumn] = sortByKey(
    new Int32Array(costs.length).map((_, k) => k),
    yRows,
    columns,
  );
  const [order, starts] = sortByKey(byColumn, xRows, rows);
  const values = new Float64Array(order.length);
  order.forEach((arc, k) => {
    if (typeof costs[arc] !== 'number' || !(costs[arc] > -Infinity))
      throw invalidCost(costs[arc], `costs[${arc}]`);
    const before = order[k - 1];
    if (k > 0 && xRows[before] === xRows[arc] && yRows[before] === yRows[arc]) {
      throw new MongeflowError(
        'invalid-cost',
        `cost lists row ${xRows[arc]}, column ${yRows[arc]} at both ${before} and ${arc}; expected each pairing once`,
      );
    }
    values[k] = costs[arc];
  });
  return { rows, columns, values, starts, columnOf: order.map((arc) => yRows[arc]) };
}

export function readTable(cost: Samples | SparseCosts, rows: number, columns: number): Table {
  const isSparse = typeof cost === 'object' && cost !== null && ('xRows' in cost || 'costs' in cost);
  if (isSparse) return readSparse(cost as SparseCosts, rows, columns);
  requireStorableSize(rows, columns);
  return denseTable(readCostMatrix(cost as Samples, rows, columns).data, rows, columns);
}
