import type { Problem } from '@mongeflow/base/internal';
import { sliceGradient } from './engine/slice-gradient.js';

/** The derivative of the max-sliced cost with respect to x, given the direction that attains it. */
export function maxGradient(problem: Omit<Problem, 'seed'>, direction: readonly number[]): Float64Array {
  return sliceGradient(problem, { data: Float64Array.from(direction), dims: direction.length, rows: 1 })
    .gradient;
}
