import type { Matrix } from '@mongeflow/base';

/** Points with positive masses. */
export interface Cloud extends Matrix {
  readonly masses: Float64Array;
}

export function pickRows({ data, dims }: Matrix, picked: Int32Array): Matrix {
  const copy = new Float64Array(picked.length * dims);
  for (let row = 0; row < picked.length; row++) {
    for (let k = 0; k < dims; k++) copy[row * dims + k] = data[picked[row] * dims + k];
  }
  return { data: copy, dims, rows: picked.length };
}

export function sum(values: Float64Array): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}
