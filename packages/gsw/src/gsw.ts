import type { Matrix, Samples } from '@mongeflow/base';
import { type Estimator, readProblem, readWeights, requireKnownOptions } from '@mongeflow/base/internal';
import type { SlicedOptions, SlicedResult } from '@mongeflow/radon-slicing';
import {
  readSliceSettings,
  SLICED_OPTIONS,
  slicedDistance,
  slicedEstimator,
  type SliceSettings,
} from '@mongeflow/radon-slicing/internal';
import { defaultSlicer } from './default-slicer.js';
import { sliceMethod } from './slice-method.js';
import { readSlicer, type Slicer } from './slicer.js';

/** Options of {@link gsw}. */
export interface GswOptions extends SlicedOptions {
  /** Default: circular, with a radius that reaches past the data; 2√columns where that is standardised. */
  readonly slicer?: Slicer;
}

/** A generalized sliced distance. */
export interface GswResult extends SlicedResult {
  /** The slicer that was given or chosen. */
  readonly slicer: Slicer;
}

export const GSW_OPTIONS: readonly string[] = [...SLICED_OPTIONS, 'slicer'];

/**
 * The generalized sliced Wasserstein distance (Kolouri et al., 2019): GSW_p(x, y)^p is the mean, over unit
 * vectors t, of W_p(g(x, t), g(y, t))^p, where g is the slicer.
 *
 * @example
 * const { distance } = gsw(x, y, { slicer: { kind: 'polynomial', degree: 3 } });
 */
export function gsw(x: Samples, y: Samples, options: GswOptions = {}): GswResult {
  requireKnownOptions(options, GSW_OPTIONS, 'gsw');
  const settings = readSliceSettings(options);
  const problem = readProblem(x, y, options);
  const slicer =
    readSlicer(options.slicer) ?? defaultSlicer([problem.x, problem.xWeights], [problem.y, problem.yWeights]);
  const { sliceFunction, check } = sliceMethod(slicer, problem.x, problem.xWeights);
  check?.(problem.y, problem.yWeights);
  return { ...slicedDistance(problem, settings, sliceFunction), slicer };
}

/** `gsw` over a sliding window. `xWeights` are as the user gave them. */
export function gswEstimator(
  reference: Matrix,
  settings: SliceSettings,
  xWeights?: ArrayLike<number>,
  given?: Slicer,
): Estimator<GswResult> {
  const weights = readWeights(xWeights, reference.rows, 'xWeights');
  const slicer = given ?? defaultSlicer([reference, weights]);
  const { sliceFunction, check } = sliceMethod(slicer, reference, weights);
  const sliced = slicedEstimator(reference, settings, sliceFunction, xWeights);
  return {
    update(window, change) {
      check?.(window);
      return { ...sliced.update(window, change), slicer: { ...slicer } };
    },
    close: () => sliced.close(),
  };
}
