import type { Matrix } from '@mongeflow/base';
import type { Costs } from './costs.js';

const leastOf = (values: Float64Array): number => values.reduce((a, b) => Math.min(a, b), Infinity);

/** Costs that are looked up or computed one at a time. */
export function pairCosts(shape: Pick<Costs, 'rows' | 'columns' | 'error' | 'floor' | 'at'>): Costs {
  const { rows, columns, at } = shape;
  return {
    ...shape,
    rowWriter(space, out) {
      const line = space.f64(out, columns);
      return (row) => {
        for (let column = 0; column < columns; column++) line[column] = at(row, column);
        return undefined;
      };
    },
    transposed: () =>
      pairCosts({ ...shape, rows: columns, columns: rows, at: (row, column) => at(column, row) }),
  };
}

export function matrixCosts({ data, rows, dims }: Matrix): Costs {
  let floor = Infinity;
  for (let k = 0; k < data.length; k++) if (data[k] < floor) floor = data[k];
  return pairCosts({ rows, columns: dims, error: 0, floor, at: (row, column) => data[row * dims + column] });
}

/** Only the listed pairings are allowed. Of one that is listed twice, the lower cost counts. */
export function arcCosts(
  [rows, columns]: readonly [number, number],
  { xRows, yRows, costs }: { xRows: Int32Array; yRows: Int32Array; costs: Float64Array },
): Costs {
  const arcs = xRows
    .map((_, arc) => arc)
    .sort((a, b) => xRows[a] - xRows[b] || yRows[a] - yRows[b] || costs[a] - costs[b])
    .filter((arc, k, all) => xRows[arc] !== xRows[all[k - 1]] || yRows[arc] !== yRows[all[k - 1]]);
  const targets = arcs.map((arc) => yRows[arc]);
  const prices = Float64Array.from(arcs, (arc) => costs[arc]);
  const starts = new Int32Array(rows + 1);
  for (const arc of arcs) starts[xRows[arc] + 1]++;
  for (let row = 0; row < rows; row++) starts[row + 1] += starts[row];
  const targetsOf = (row: number): Int32Array => targets.subarray(starts[row], starts[row + 1]);
  let turned: Costs | undefined;
  return {
    rows,
    columns,
    error: 0,
    floor: leastOf(prices),
    at(row, column) {
      const position = targetsOf(row).indexOf(column);
      return position < 0 ? Infinity : prices[starts[row] + position];
    },
    rowWriter(space, out) {
      const line = space.f64(out, columns);
      return (row) => {
        line.set(prices.subarray(starts[row], starts[row + 1]));
        return targetsOf(row);
      };
    },
    transposed: () => (turned ??= arcCosts([columns, rows], { xRows: yRows, yRows: xRows, costs })),
  };
}
