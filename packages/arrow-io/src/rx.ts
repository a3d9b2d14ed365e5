/**
 * Streams of Arrow batches, in any runtime.
 * @module @mongeflow/arrow-io/rx
 */
export { readFrame, readSamples } from './read.js';
export { readBatches } from './rx/read-batches.js';
export { toFrames } from './rx/to-frames.js';
export { toSamples } from './rx/to-samples.js';
