// For the other mongeflow packages of the same version. Not a public interface.
export { robustCentre } from './engine/centre.js';
export { type BentSlices, innerProduct, type SliceFunction, type ValueSlicer } from './engine/slicer.js';
export { onAllRows, rowsWithMass, type WeightedRows } from './engine/weighted-rows.js';
export { slicedDistance, slicedEstimator } from './sliced.js';
export {
  directionsFor,
  readSliceSettings,
  readStreamSettings,
  SLICED_OPTIONS,
  type SliceSettings,
} from './sliced-options.js';
export { joinParts, mostParts, partEstimator, type SlicedPart } from './sliced-parts.js';
export { innerProducts } from './engine/inner-products.js';
export { Ascent, type Objective } from './maximise/ascent.js';
export { type Climb, CLIMB_OPTIONS, readClimb } from './maximise/climb-options.js';
export { Maximiser, type MaximiserSettings } from './maximise/maximiser.js';
export { race } from './maximise/race.js';
export type { Slicing } from './maximise/slicing.js';
export { isSafeSquare, lengthOf } from './maximise/vectors.js';
export { peakPulls } from './peak/peak-pulls.js';
export { slicePulls } from './slice-pulls.js';
export { sortedValues } from './sorted-values.js';
export { readDensity } from './radon/image.js';
