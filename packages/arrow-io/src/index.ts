/**
 * Arrow data and bytes into frames and samples, without RxJS.
 * @module @mongeflow/arrow-io
 */
export type { ByteSource } from './bytes/input.js';
export type { ArrowData } from './columns/batch-columns.js';
export { frameFromArrow } from './frames.js';
export type {
  FrameOptions,
  Progress,
  ReadOptions,
  SampleOptions,
  SkippedRow,
  TextOptions,
  TypeOptions,
} from './options.js';
export { readFrame, readSamples } from './read.js';
export { samplesFromArrow } from './samples.js';
