// For the other mongeflow packages of the same version. Not a public interface.
export { alignColumns, isAllMissing, requireWellFormed } from './columns.js';
export { joinFrames } from './join-frames.js';
export { keyAt } from './keys.js';
export { readTimes } from './windowing/times.js';
