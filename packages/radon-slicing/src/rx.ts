/**
 * Operators that follow sliced distances over a stream of windows.
 * @module @mongeflow/radon-slicing/rx
 */
import { requireKnownOptions } from '@mongeflow/base/internal';
import { track, type Tracker } from '@mongeflow/base/internal-rx';
import { innerProduct } from './engine/slicer.js';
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
