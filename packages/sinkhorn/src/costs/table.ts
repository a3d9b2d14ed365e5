import type { Matrix } from '@mongeflow/base';
import { padded } from '../kernels.js';
import type { Costs } from './costs.js';

export function tabulate(rows: number, dims: number, cost: (i: number, j: number) => number): Matrix {
  const data = new Float64Array(rows * dims);
  for (let i = 0; i < rows; i++) for (let j = 0; j < dims; j++) data[i * dims + j] = cost(i, j);
  return { data, dims, rows };
}

/** Costs that are given as a matrix. */
export function tableCosts({ data, dims, rows }: Matrix): Costs {
  return {
    open: (space) => (i, out) =>
      space
        .f64(out, padded(dims))
        .fill(0, dims)
        .set(data.subarray(i * dims, (i + 1) * dims)),
    select: (from, to) =>
      tableCosts(tabulate(from.length, to.length, (i, j) => data[from[i] * dims + to[j]])),
    transposed: () => tableCosts(tabulate(dims, rows, (j, i) => data[i * dims + j])),
  };
}
