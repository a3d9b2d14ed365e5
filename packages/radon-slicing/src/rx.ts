/**
 * Operators that follow sliced distances over a stream of windows.
 * @module @mongeflow/radon-slicing/rx
 */
import type { DistanceOptions } from '@mongeflow/base';
import { DISTANCE_OPTIONS, requireKnownOptions } from '@mongeflow/base/internal';
import { track, type Tracker } from '@mongeflow/base/internal-rx';
import { innerProduct } from './engine/slicer.js';
import { maxSlicedEstimator } from './maximise/max-sliced.js';
import type { MaxSlicedResult } from './maximise/maximiser.js';
import { slicedEstimator } from './sliced.js';
import { readStreamSettings, SLICED_OPTIONS, type SlicedOptions } from './sliced-options.js';
import type { SlicedResult } from './sliced-result.js';

/**
 * Emits `slicedWasserstein(reference, window, options)` for each window, with its `rows`. The reference is
 * projected and sorted once, and of a sliding window only the rows that enter and leave are.
 */
export function trackSliced(options: Omit<SlicedOptions, 'yWeights'> = {}): Tracker<SlicedResult> {
  requireKnownOptions(options, SLICED_OPTIONS, 'trackSliced');
  const settings = readStreamSettings(options);
  const { xWeights } = options;
  return track({ module: import.meta.url, name: 'trackSliced', options }, (reference) =>
    slicedEstimator(reference, settings, innerProduct(reference.dims), xWeights),
  );
}

/**
 * Emits the max-sliced distance between the reference and each window, with its `rows`. The first is
 * `maxSlicedWasserstein(reference, window, options)`. Later searches climb on from the last direction beside a
 * few fresh starts, so they are quicker, and may end on another local maximum than that function would.
 */
export function trackMaxSliced(options: Omit<DistanceOptions, 'yWeights'> = {}): Tracker<MaxSlicedResult> {
  requireKnownOptions(options, DISTANCE_OPTIONS, 'trackMaxSliced');
  const settings = readStreamSettings(options);
  const { xWeights } = options;
  return track({ module: import.meta.url, name: 'trackMaxSliced', options }, (reference) =>
    maxSlicedEstimator(reference, settings, xWeights),
  );
}
