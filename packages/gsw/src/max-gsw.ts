import type { DistanceOptions, Matrix, Samples } from '@mongeflow/base';
import { DISTANCE_OPTIONS, readProblem, readWeights, requireKnownOptions } from '@mongeflow/base/internal';
import type { ClimbOptions, MaxSlicedResult } from '@mongeflow/radon-slicing';
import { CLIMB_OPTIONS } from '@mongeflow/radon-slicing/internal';
import { defaultSlicer } from './default-slicer.js';
import { costGradient, readGradient } from './gradient.js';
import { type Search, sliceMethod } from './slice-method.js';
import { copySlicer, readSlicer, type Slicer } from './slicer.js';

/** Options of {@link maxGsw}. */
export interface MaxGswOptions extends DistanceOptions, ClimbOptions {
  /** Default: circular, with a radius that reaches past the data; 2√columns where that is standardised. */
  readonly slicer?: Slicer;
  /** Adds `gradient` to the result. Default false. */
  readonly gradient?: boolean;
}

/** The generalized slice along which two samples differ most. */
export interface MaxGswResult extends MaxSlicedResult {
  /** The slicer that was given or chosen. */
  readonly slicer: Slicer;
  /** If asked for: the derivative of `cost` with respect to `x`, row by row, with the slicer held fixed. */
  readonly gradient?: Float64Array;
}

export const MAX_GSW_OPTIONS: readonly string[] = [
  ...DISTANCE_OPTIONS,
  ...CLIMB_OPTIONS,
  'slicer',
  'gradient',
];

/**
 * The maximum generalized sliced Wasserstein distance (Kolouri et al., 2019): the greatest
 * W_p(g(x, t), g(y, t)) over unit vectors t, where g is the slicer. The result is the highest local maximum
 * that was climbed to from many starts. With a linear or circular slicer it never exceeds the exact distance.
 *
 * @example
 * const { distance, direction } = maxGsw(x, y, { slicer: { kind: 'circular', radius: 3 } });
 */
export function maxGsw(x: Samples, y: Samples, options: MaxGswOptions = {}): MaxGswResult {
  requireKnownOptions(options, MAX_GSW_OPTIONS, 'maxGsw');
  const problem = readProblem(x, y, options);
  const slicer =
    readSlicer(options.slicer) ?? defaultSlicer([problem.x, problem.xWeights], [problem.y, problem.yWeights]);
  const gradient = readGradient(options.gradient);
  const search = maxGswSearch(problem.x, problem, { ...options, slicer, gradient });
  try {
    return search.maximise(problem.y, problem.yWeights);
  } finally {
    search.close();
  }
}

/** `maxGsw` between `x` and one sample after another. The slicer and `gradient` have been checked. */
export function maxGswSearch(
  x: Matrix,
  { p, seed }: { p: number; seed: number },
  options: MaxGswOptions,
): Search<MaxGswResult> {
  const xWeights = readWeights(options.xWeights, x.rows, 'xWeights');
  const slicer = options.slicer ?? defaultSlicer([x, xWeights]);
  const method = sliceMethod(slicer, x, xWeights);
  const search = method.search({ p, seed, xWeights, climb: options });
  return {
    maximise(y, yWeights) {
      method.check?.(y, yWeights);
      const result = { ...search.maximise(y, yWeights), slicer: copySlicer(slicer) };
      if (!options.gradient) return result;
      const best = { data: Float64Array.from(result.direction), dims: result.direction.length, rows: 1 };
      return { ...result, gradient: costGradient({ x, y, xWeights, yWeights, p }, method, best) };
    },
    close: () => search.close(),
  };
}
