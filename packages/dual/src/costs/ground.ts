import { type Matrix, type Metric, MongeflowError } from '@mongeflow/base';
import { describeValue, readMetric } from '@mongeflow/base/internal';
import type { MetricFunction } from '@mongeflow/core-lp';
import type { Costs } from './costs.js';
import { pairCosts } from './listed.js';
import { pointCosts } from './points.js';

export type Ground = Metric | MetricFunction;

export function readGround(metric: Ground | undefined): Ground {
  return typeof metric === 'function' ? metric : readMetric(metric);
}

/** Copies, so that a function which writes to its arguments cannot change the caller's samples. */
function rowsOf({ data, dims, rows }: Matrix): Float64Array[] {
  return Array.from({ length: rows }, (_, row) => data.slice(row * dims, (row + 1) * dims));
}

/** Ground distances to the power p. For cosine, the rows have length 1 already. */
export function groundCosts(x: Matrix, y: Matrix, metric: Ground, p: number): Costs {
  if (typeof metric !== 'function') return pointCosts(x, y, metric, p);
  const [from, to] = [rowsOf(x), rowsOf(y)];
  function at(row: number, column: number): number {
    const length = (metric as MetricFunction)(from[row], to[column]);
    if (typeof length === 'number' && length >= 0) return length && Math.max(Number.MIN_VALUE, length ** p);
    throw new MongeflowError(
      'invalid-cost',
      `the metric gave ${describeValue(length)} between rows ${row} and ${column}; expected a number of at least 0`,
    );
  }
  return pairCosts({ rows: x.rows, columns: y.rows, error: 2 * Number.EPSILON, floor: 0, at });
}
