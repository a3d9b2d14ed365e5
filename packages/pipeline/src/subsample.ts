import type { Comparison, EstimatorSpec, Matrix } from '@mongeflow/base';
import {
  placeOf,
  Random,
  readCount,
  readSeed,
  requireKnownOptions,
  selectRows,
} from '@mongeflow/base/internal';
import { defer, map, type OperatorFunction } from 'rxjs';

/** How many rows of each side were used. */
export interface Sampled {
  readonly reference: number;
  readonly current: number;
}

/** Options of {@link subsample}. */
export interface SubsampleOptions {
  /** The most rows on either side. */
  readonly rows: number;
  /** The most pairs of rows. Default no limit. */
  readonly pairs?: number;
  /** The most rows on either side where there is one column, in place of `rows` and `pairs`. */
  readonly oneColumnRows?: number;
  /** Fixes which rows are kept. */
  readonly seed?: number;
}

/** The most rows that either side may keep. */
export function rowLimit(
  { rows, pairs = Infinity, oneColumnRows }: SubsampleOptions,
  x: Matrix,
  y: Matrix,
): number {
  if (x.dims === 1 && oneColumnRows) return oneColumnRows;
  return Math.floor(Math.min(rows, Math.max(Math.sqrt(pairs), pairs / Math.min(x.rows, y.rows))));
}

function atMost(limit: number, matrix: Matrix, random: () => Random): Matrix {
  if (matrix.rows <= limit) return matrix;
  return selectRows(matrix, random().choose(limit, matrix.rows).sort());
}

/**
 * Runs a `track...` operator on at most `rows` rows of each side, and at most `pairs` pairs of rows, chosen
 * by the seed. Where it leaves rows out, the result says so in `sampled`. Sides of equal length lose the same
 * rows, so equal data stays equal.
 */
export function subsample<Result extends object>(
  options: SubsampleOptions,
  tracker: OperatorFunction<Comparison, Result>,
): OperatorFunction<Comparison, Result & { readonly sampled?: Sampled }> {
  requireKnownOptions(options, ['rows', 'pairs', 'oneColumnRows', 'seed'], 'subsample');
  const { rows, pairs, oneColumnRows } = options;
  const limits = {
    rows: readCount(rows, 'rows'),
    pairs: pairs === undefined ? undefined : readCount(pairs, 'pairs'),
    oneColumnRows: oneColumnRows === undefined ? undefined : readCount(oneColumnRows, 'oneColumnRows'),
  };
  const seed = readSeed(options.seed);
  const random = (): Random => new Random(seed, 'subsample');

  const operator: OperatorFunction<Comparison, Result & { readonly sampled?: Sampled }> = (source) =>
    defer(() => {
      const keptByKey = new Map<string | undefined, { from: Matrix; reference: Matrix }>();
      let sampled: Sampled | undefined;

      function thin(comparison: Comparison): Comparison {
        const from = comparison.reference;
        const limit = rowLimit(limits, from, comparison.samples);
        let kept = keptByKey.get(comparison.key);
        if (kept?.from !== from || kept.reference.rows !== Math.min(limit, from.rows)) {
          kept = { from, reference: atMost(limit, from, random) };
          keptByKey.set(comparison.key, kept);
        }
        const { reference } = kept;
        const samples = atMost(limit, comparison.samples, random);
        const isWhole = reference === from && samples === comparison.samples;
        sampled = isWhole ? undefined : { reference: reference.rows, current: samples.rows };
        // The frames and the cut describe rows that a subsample no longer has.
        return isWhole
          ? comparison
          : {
              ...placeOf(comparison),
              baseline: comparison.baseline,
              restart: comparison.restart,
              reference,
              samples,
            };
      }

      return source.pipe(
        map(thin),
        tracker,
        map((result) => (sampled ? { ...result, sampled } : result)),
      );
    });
  const { spec: inner } = tracker as { spec?: EstimatorSpec };
  const spec = { module: import.meta.url, name: 'subsample', options: { ...limits, seed }, inner };
  return inner ? Object.assign(operator, { spec }) : operator;
}
