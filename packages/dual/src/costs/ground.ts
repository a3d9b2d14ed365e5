import type { Matrix, Metric, MetricFunction } from '@mongeflow/base';
import { checkedDistance } from '@mongeflow/base/internal';
import type { Costs } from './costs.js';
import { pairCosts } from './listed.js';
import { pointCosts } from './points.js';

export type Ground = Metric | MetricFunction;

/** Ground distances to the power p. For cosine, the rows have length 1 already. */
export function groundCosts(x: Matrix, y: Matrix, metric: Ground, p: number): Costs {
  if (typeof metric !== 'function') return pointCosts(x, y, metric, p);
  const distance = checkedDistance(x, y, metric);
  function at(row: number, column: number): number {
    const length = distance(row, column);
    return length && Math.max(Number.MIN_VALUE, length ** p);
  }
  return pairCosts({ rows: x.rows, columns: y.rows, error: 2 * Number.EPSILON, floor: 0, at });
}
