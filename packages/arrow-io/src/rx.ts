/**
 * Streams of Arrow batches, in any runtime.
 * @module @mongeflow/arrow-io/rx
 */
export { readFrame, readSamples } from './read.js';
export { estimatesToBatches } from './rx/estimates-to-batches.js';
export { readBatches } from './rx/read-batches.js';
export { toFrames } from './rx/to-frames.js';
export { toIpc } from './rx/to-ipc.js';
export { toSamples } from './rx/to-samples.js';
export type { EstimateRecord } from './write/estimate-table.js';
export type { WriteOptions } from './write/ipc-encoder.js';
