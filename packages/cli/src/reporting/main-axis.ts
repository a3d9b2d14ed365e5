import type { Matrix } from '@mongeflow/base';
import { Random } from '@mongeflow/base/internal';

const MOST_ROWS = 500;
const ITERATIONS = 30;

const rowOf = ({ data, dims }: Matrix, row: number): Float64Array =>
  data.subarray(row * dims, (row + 1) * dims);

function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let k = 0; k < a.length; k++) sum += a[k] * b[k];
  return sum;
}

/** Evenly spaced rows, less their mean. A plan follows the shape of the sides, not the shift between them. */
function centredRows(points: Matrix): Float64Array[] {
  const count = Math.min(points.rows, MOST_ROWS);
  const rows = Array.from({ length: count }, (_, i) => rowOf(points, Math.floor((i * points.rows) / count)));
  const mean = rows[0].map((_, k) => rows.reduce((sum, row) => sum + row[k] / count, 0));
  return rows.map((row) => row.map((value, k) => value - mean[k]));
}

/** The first principal component, by power iteration. Its largest part is positive. */
function mainAxis(sides: readonly Matrix[]): Float64Array {
  const rows = sides.flatMap(centredRows);
  const random = new Random(0, 'axis');
  let axis = rows[0].map(() => random.uniform());
  for (let step = 0; step < ITERATIONS; step++) {
    const next = new Float64Array(axis.length);
    for (const row of rows) {
      const along = dot(row, axis);
      for (let k = 0; k < next.length; k++) next[k] += along * row[k];
    }
    const largest = next.reduce((most, part) => (Math.abs(part) > Math.abs(most) ? part : most));
    if (largest === 0 || !next.every(Number.isFinite)) break;
    axis = next.map((part) => part / largest);
  }
  return axis;
}

/** Each side's row numbers, in their order along the line on which both vary most. */
export function orderAlongMainAxis(sides: readonly Matrix[]): number[][] {
  const axis = mainAxis(sides);
  return sides.map((points) => {
    const places = new Float64Array(points.rows).map((_, row) => dot(rowOf(points, row), axis));
    return [...places.keys()].sort((a, b) => places[a] - places[b]);
  });
}
