import { independentLaw, inflationAt, type NullLaw, nullLaw } from '../null/law.js';
import type { Test } from './test.js';

/** A signal wanders if the mean of a window may keep this share of one row's variance. */
const WANDERING_SHARE = 0.3;

export function lawOf({ dependence, moments }: Test, rows: number): NullLaw {
  return dependence ? nullLaw(dependence, rows) : independentLaw(moments.rows);
}

/** How many times the variance of a mean of `rows` rows is that for independent rows. */
export function inflationOf(test: Test, rows: number, level = 0.5): number {
  return test.dependence ? inflationAt(lawOf(test, rows), level) : 1;
}

export function wanders(test: Test, rows: number): boolean {
  return inflationOf(test, rows, 0.9) > Math.max(WANDERING_SHARE * rows, 2);
}
