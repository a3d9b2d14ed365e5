/**
 * The drift monitor as RxJS operators.
 * @module @mongeflow/drift/rx
 */
export type { CheckpointEvent, CheckpointOptions } from './rx/checkpoints.js';
export { detectDrift, type DetectOptions } from './rx/detect-drift.js';
export { runMonitor, type RunOptions } from './rx/run-monitor.js';
