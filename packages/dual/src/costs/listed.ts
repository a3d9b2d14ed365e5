import { type Matrix, MongeflowError, type Samples } from '@mongeflow/base';
import { describeValue, invalidCost, isList, readCostMatrix } from '@mongeflow/base/internal';
import type { SparseCosts } from '@mongeflow/core-lp';
import { readIndices } from '../indices.js';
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

function matrixCosts({ data, rows, dims }: Matrix): Costs {
  let floor = Infinity;
  for (let k = 0; k < data.length; k++) if (data[k] < floor) floor = data[k];
  return pairCosts({ rows, columns: dims, error: 0, floor, at: (row, column) => data[row * dims + column] });
}

/** Only the listed pairings are allowed. */
function arcCosts(
  [rows, columns]: readonly [number, number],
  { xRows, yRows, costs }: { xRows: Int32Array; yRows: Int32Array; costs: Float64Array },
): Costs {
  const compare = (a: number, b: number): number => xRows[a] - xRows[b] || yRows[a] - yRows[b];
  const arcs = xRows.map((_, arc) => arc).sort(compare);
  const repeated = arcs.find((arc, k) => k > 0 && compare(arc, arcs[k - 1]) === 0);
  if (repeated !== undefined) {
    throw new MongeflowError(
      'invalid-cost',
      `cost lists row ${xRows[repeated]}, column ${yRows[repeated]} more than once; expected each pairing once`,
    );
  }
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

export function readCosts(cost: Samples | SparseCosts, rows: number, columns: number): Costs {
  const { xRows, yRows, costs } = (cost ?? {}) as Partial<SparseCosts>;
  if (xRows === undefined && costs === undefined)
    return matrixCosts(readCostMatrix(cost as Samples, rows, columns));
  if (!isList(costs))
    throw new MongeflowError(
      'invalid-cost',
      `cost.costs is ${describeValue(costs)}; expected a list of numbers`,
    );
  return arcCosts([rows, columns], {
    xRows: readIndices(xRows, costs.length, rows, 'cost.xRows'),
    yRows: readIndices(yRows, costs.length, columns, 'cost.yRows'),
    costs: Float64Array.from(costs, (value, k) => {
      if (typeof value === 'number' && value > -Infinity) return value;
      throw invalidCost(value, `entry ${k}`);
    }),
  });
}
