// For the other mongeflow packages of the same version. Not a public interface.
export { alignColumns, isAllMissing, isMissing, requireWellFormed, widthOf } from './columns.js';
export { joinFrames } from './join-frames.js';
export { keyAt } from './keys.js';
export { pickRows, pickValues, rowsWhere } from './pick-rows.js';
export { subsampleWeighted, type WeightedPair } from './subsample-weighted.js';
export { readTimes } from './windowing/times.js';
