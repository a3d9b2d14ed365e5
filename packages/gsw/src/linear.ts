import type { Matrix } from '@mongeflow/base';
import type { DirectionPuller } from './slice-method.js';

/** Adds to `sum` each direction times its pull on one row. Pulls lie slice after slice. */
export function addPulledDirections(
  sum: Float64Array,
  directions: Matrix,
  pulls: Float64Array,
  row: number,
): void {
  const { data, dims, rows: slices } = directions;
  const rows = pulls.length / slices;
  for (let s = 0; s < slices; s++) {
    const pull = pulls[s * rows + row];
    for (let k = 0; k < dims; k++) sum[k] += pull * data[s * dims + k];
  }
}

export function pullLinear(
  { rows, dims }: Matrix,
  directions: Matrix,
  pulls: Float64Array,
  gradient: Float64Array,
): void {
  for (let row = 0; row < rows; row++) {
    addPulledDirections(gradient.subarray(row * dims, (row + 1) * dims), directions, pulls, row);
  }
}

/** The derivative of ⟨features, t⟩ with respect to t is the features. */
export function pullFeatures({ data, rows, dims }: Matrix): DirectionPuller {
  return (_, pulls, slope) => {
    for (let row = 0; row < rows; row++) {
      for (let k = 0; k < dims; k++) slope[k] += pulls[row] * data[row * dims + k];
    }
  };
}
