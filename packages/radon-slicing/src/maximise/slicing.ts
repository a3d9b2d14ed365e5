import type { Cloud } from './cloud.js';

/** A slicer g(x, t) applied to one cloud: its values, and its derivatives with respect to t. */
export interface Slices {
  /** Sets the cloud's values to g(row, direction), less anything that is the same for all rows of all clouds. */
  slice(direction: Float64Array): void;
  /**
   * The sum over rows of pull times the gradient of g at the direction that was sliced last. Its part along
   * that direction is ignored. May overwrite the pulls.
   */
  pullBack(): Float64Array;
  /** The directions whose slices, at the cloud's centre, change along the unit vector `normal`. */
  directionsAlong(normal: Float64Array): Float64Array[];
}

/** Applies a slicer to a cloud. */
export type Slicing = (cloud: Cloud) => Slices;

export const linearSlicing: Slicing = (cloud) => ({
  slice: (direction) => cloud.project(direction),
  pullBack: () => cloud.pulledSum(),
  directionsAlong: (normal) => [normal],
});
