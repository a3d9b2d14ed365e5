import type { Matrix } from '@mongeflow/base';
import type { Random } from '@mongeflow/base/internal';
import type { WeightedRows } from '../engine/weighted-rows.js';

const SKETCH_ROWS = 1024;
/** A sketch has to save enough to be worth its noise. */
const LEAST_ROWS_SKETCHED = 2 * SKETCH_ROWS;

function pickRows({ data, dims }: Matrix, rows: number[]): Matrix {
  const picked = new Float64Array(rows.length * dims);
  rows.forEach((row, i) => picked.set(data.subarray(row * dims, (row + 1) * dims), i * dims));
  return { data: picked, dims, rows: rows.length };
}

/** A stand-in for a long sample, on which starts are tried out: one random row from each equal share of mass. */
export function sketch({ samples, weights }: WeightedRows, random: Random): WeightedRows | undefined {
  if (samples.rows <= LEAST_ROWS_SKETCHED) return undefined;
  let [row, massBefore] = [0, 0];
  const rows = Array.from({ length: SKETCH_ROWS }, (_, share) => {
    const mass = (share + random.uniform()) / SKETCH_ROWS;
    if (!weights) return Math.floor(mass * samples.rows);
    while (row < samples.rows - 1 && massBefore + weights[row] < mass) massBefore += weights[row++];
    return row;
  });
  return { samples: pickRows(samples, rows), weights: undefined };
}
