import type { Comparison, WindowPlace } from '@mongeflow/base';
import { placeOf } from '@mongeflow/base/internal';
import { map, type OperatorFunction, pipe } from 'rxjs';
import { attachEstimates } from './attach-estimates.js';

/** Every estimate of one window, by the names given to {@link estimates}. */
export interface Estimates<Results> extends WindowPlace {
  readonly estimates: Results;
}

/**
 * Runs several `track...` operators on each window, and emits their results together. Any operator that gives
 * one result for each comparison, synchronously, will do.
 */
export function estimates<Results extends Record<string, unknown>>(trackers: {
  readonly [Name in keyof Results]: OperatorFunction<Comparison, Results[Name]>;
}): OperatorFunction<Comparison, Estimates<Results>> {
  return pipe(
    attachEstimates<Comparison, Results>(trackers, (comparison) => comparison),
    map(({ item, results }) => ({ ...placeOf(item), estimates: results as Results })),
  );
}
