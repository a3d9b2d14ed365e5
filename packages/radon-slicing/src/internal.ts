// For the other mongeflow packages of the same version. Not a public interface.
export { robustCentre } from './engine/centre.js';
export { sliceDistances } from './engine/slice-distances.js';
export { type FeatureSlicer, innerProduct, type SliceFunction, type ValueSlicer } from './engine/slicer.js';
export { SlidingSlices } from './engine/sliding-slices.js';
export { rowsWithMass } from './engine/weighted-rows.js';
export { randomDirections } from './random-directions.js';
export { slicedDistance, slicedEstimator } from './sliced.js';
export {
  readSliceSettings,
  readStreamSettings,
  SLICED_OPTIONS,
  type SliceSettings,
} from './sliced-options.js';
export { innerProducts } from './engine/inner-products.js';
export { CLIMB_OPTIONS } from './maximise/climb-options.js';
export { maxSlicedDistance, maxSlicedEstimator } from './maximise/max-sliced.js';
export type { Slicing } from './maximise/slicing.js';
export { lengthOf } from './maximise/vectors.js';
export { slicePulls } from './slice-pulls.js';
export { sortedValues } from './sorted-values.js';
