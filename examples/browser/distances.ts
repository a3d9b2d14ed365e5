import { wasserstein } from '@mongeflow/core-lp';
import { gsw, type Loss } from '@mongeflow/gsw';
import { maxSlicedWasserstein, slicedWasserstein } from '@mongeflow/radon-slicing';
import { sinkhornDivergence } from '@mongeflow/sinkhorn';

export interface Distance {
  readonly loss: Loss<{ distance: number; gradient?: Float64Array }>;
  /** Slow enough to watch. A slice sees only part of a move, so sliced distances take longer steps. */
  readonly learningRate: number;
}

export const DISTANCES: Record<string, Distance> = {
  exact: { loss: wasserstein, learningRate: 0.012 },
  'Sinkhorn divergence': {
    loss: (x, y) => sinkhornDivergence(x, y, { gradient: true, epsilon: 0.05 }),
    learningRate: 0.02,
  },
  sliced: { loss: slicedWasserstein, learningRate: 0.05 },
  'max-sliced': { loss: maxSlicedWasserstein, learningRate: 0.05 },
  'circular GSW': {
    loss: (x, y, options) => gsw(x, y, { ...options, slicer: { kind: 'circular', radius: 4 } }),
    learningRate: 0.05,
  },
};
