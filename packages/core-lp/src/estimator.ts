import type { Matrix } from '@mongeflow/base';
import { type Estimator, readWeights } from '@mongeflow/base/internal';
import { compareSides, sideFor, type WassersteinResult } from './compare.js';
import { requireSolvableSize, type Settings } from './options.js';
import { exactWeights } from './points/side.js';

/** Prepares the reference once. Each window then gets the very result that `wasserstein` would give. */
export function wassersteinEstimator(
  reference: Matrix,
  settings: Settings,
  xWeights: ArrayLike<number> | undefined,
): Estimator<WassersteinResult> {
  const weights = exactWeights(xWeights, readWeights(xWeights, reference.rows, 'xWeights'));
  const x = sideFor(settings, reference, 'the reference', weights);
  return {
    update(window) {
      requireSolvableSize(reference.rows, window.rows);
      return compareSides(x, sideFor(settings, window, 'the window'), settings);
    },
    close() {
      // Working memory is borrowed for one update at a time.
    },
  };
}
