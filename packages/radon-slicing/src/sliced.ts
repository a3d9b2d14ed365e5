import type { Matrix, Samples } from '@mongeflow/base';
import {
  type Estimator,
  type Problem,
  readProblem,
  readShape,
  readWeights,
  requireRows,
  requireSameDims,
  requireKnownOptions,
} from '@mongeflow/base/internal';
import { sliceDistances } from './engine/slice-distances.js';
import { innerProduct, type SliceFunction } from './engine/slicer.js';
import { SlidingSlices } from './engine/sliding-slices.js';
import {
  directionsFor,
  readSliceSettings,
  SLICED_OPTIONS,
  type SlicedOptions,
  type SliceSettings,
} from './sliced-options.js';
import { averageSlices, type SlicedResult } from './sliced-result.js';

/** The sliced distance with any slice function. */
export function slicedDistance(
  problem: Problem,
  settings: SliceSettings,
  slicer: SliceFunction,
): SlicedResult {
  const distances = sliceDistances(problem, directionsFor(settings, slicer.dims), slicer);
  return averageSlices(distances, problem.p, !settings.given);
}

/** `slicedDistance` over a sliding window. `xWeights` are as the user gave them. */
export function slicedEstimator(
  reference: Matrix,
  settings: SliceSettings,
  slicer: SliceFunction,
  xWeights?: ArrayLike<number>,
): Estimator<SlicedResult> {
  const slices = new SlidingSlices(reference, {
    directions: directionsFor(settings, slicer.dims),
    slicer,
    p: settings.p,
    xWeights: readWeights(xWeights, reference.rows, 'xWeights'),
  });
  return {
    update: (window, change) => averageSlices(slices.update(window, change), settings.p, !settings.given),
    close: () => slices.close(),
  };
}

/** Leaves NaN and the infinities to the projection, which finds them without another pass over the data. */
function readShapes(xSamples: Samples, ySamples: Samples, { p, seed }: SliceSettings): Problem {
  const x = readShape(xSamples, 'x');
  requireRows(x, 'x');
  const y = readShape(ySamples, 'y');
  requireRows(y, 'y');
  requireSameDims(x, y);
  return { x, y, xWeights: undefined, yWeights: undefined, p, seed };
}

/**
 * The sliced Wasserstein distance: SW_p(x, y)^p is the mean, over unit vectors t, of W_p(<x, t>, <y, t>)^p.
 * It never exceeds the exact distance, and takes time in proportion to rows x columns x slices.
 *
 * @example
 * const { distance, standardError } = slicedWasserstein(x, y, { slices: 256 });
 */
export function slicedWasserstein(x: Samples, y: Samples, options: SlicedOptions = {}): SlicedResult {
  requireKnownOptions(options, SLICED_OPTIONS, 'slicedWasserstein');
  const settings = readSliceSettings(options);
  // Rows of weight 0 are never projected, so with weights the values are checked beforehand.
  const weighted = options.xWeights !== undefined || options.yWeights !== undefined;
  const problem = weighted ? readProblem(x, y, options) : readShapes(x, y, settings);
  return slicedDistance(problem, settings, innerProduct(problem.x.dims));
}
