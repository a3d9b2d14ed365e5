// For the other mongeflow packages of the same version. Not a public interface.
export { joinFrames } from './join-frames.js';
export { keyAt } from './keys.js';
export { readTimes } from './windowing/times.js';
