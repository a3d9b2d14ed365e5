import type { DistanceOptions, Matrix, Samples } from '@mongeflow/base';
import {
  DISTANCE_OPTIONS,
  type Estimator,
  readProblem,
  readWeights,
  requireKnownOptions,
} from '@mongeflow/base/internal';
import type { MaxSlicedResult } from '@mongeflow/radon-slicing';
import { maxSlicedDistance, maxSlicedEstimator } from '@mongeflow/radon-slicing/internal';
import { defaultSlicer } from './default-slicer.js';
import { sliceMethod } from './slice-method.js';
import { readSlicer, type Slicer } from './slicer.js';

/** Options of {@link maxGsw}. */
export interface MaxGswOptions extends DistanceOptions {
  /** Default: circular, with a radius that reaches past the data; 2√columns where that is standardised. */
  readonly slicer?: Slicer;
}

/** The generalized slice along which two samples differ most. */
export interface MaxGswResult extends MaxSlicedResult {
  /** The slicer that was given or chosen. */
  readonly slicer: Slicer;
}

export const MAX_GSW_OPTIONS: readonly string[] = [...DISTANCE_OPTIONS, 'slicer'];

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
  const { lift, slicing, check } = sliceMethod(slicer, problem.x, problem.xWeights);
  check?.(problem.y, problem.yWeights);
  return { ...maxSlicedDistance({ ...problem, x: lift(problem.x), y: lift(problem.y) }, slicing), slicer };
}

/** `maxGsw` over a stream of windows. `xWeights` are as the user gave them. */
export function maxGswEstimator(
  reference: Matrix,
  settings: { p: number; seed: number },
  xWeights?: ArrayLike<number>,
  given?: Slicer,
): Estimator<MaxGswResult> {
  const weights = readWeights(xWeights, reference.rows, 'xWeights');
  const slicer = given ?? defaultSlicer([reference, weights]);
  const { lift, slicing, check } = sliceMethod(slicer, reference, weights);
  const maximiser = maxSlicedEstimator(lift(reference), settings, xWeights, slicing);
  return {
    update(window, change) {
      check?.(window);
      return { ...maximiser.update(lift(window), change), slicer: { ...slicer } };
    },
    close: () => maximiser.close(),
  };
}
