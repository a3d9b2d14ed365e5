import { type DistanceOptions, type Metric, MongeflowError } from '@mongeflow/base';
import {
  DISTANCE_OPTIONS,
  invalidOption,
  readCount,
  readMetric,
  readOrder,
  readSeed,
  requireKnownOptions,
} from '@mongeflow/base/internal';

/** Past these, exact transport is refused at once. */
export const EXACT_LIMITS: {
  /** Rows in either sample. */
  readonly rows: number;
  /** Rows in `x` times rows in `y`. */
  readonly pairs: number;
  /** The order. */
  readonly p: number;
} = Object.freeze({ rows: 100_000, pairs: 1e9, p: 100 });

/** Options of {@link wasserstein}. The result does not depend on `seed`. */
export interface WassersteinOptions extends DistanceOptions {
  /** The ground distance. Default `'euclidean'`. */
  readonly metric?: Metric;
  /** The most simplex pivots to make before stopping with the status `'iteration-limit'`. Default 100 million. */
  readonly maxIterations?: number;
}

export interface Settings {
  readonly p: number;
  readonly metric: Metric;
  readonly maxIterations: number;
}

export const WASSERSTEIN_OPTIONS: readonly string[] = [...DISTANCE_OPTIONS, 'metric', 'maxIterations'];

export function readSettings(options: WassersteinOptions, known: readonly string[], owner: string): Settings {
  requireKnownOptions(options, known, owner);
  readSeed(options.seed);
  const { maxIterations = 1e8 } = options;
  const p = readOrder(options.p);
  if (p > EXACT_LIMITS.p) throw invalidOption('p', p, `at most ${EXACT_LIMITS.p} for exact transport`);
  return { p, metric: readMetric(options.metric), maxIterations: readCount(maxIterations, 'maxIterations') };
}

export function requireSolvableSize(xRows: number, yRows: number): void {
  const { rows, pairs } = EXACT_LIMITS;
  if (Math.max(xRows, yRows) <= rows && xRows * yRows <= pairs) return;
  throw new MongeflowError(
    'too-large',
    `exact transport of ${xRows} rows against ${yRows} is too large; the limits are ${rows} rows a side and ${pairs} pairs. Use a subsample, or an approximate method such as slicedWasserstein or maxGsw`,
  );
}
