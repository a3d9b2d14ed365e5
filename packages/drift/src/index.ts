/**
 * Calibrated drift verdicts, incidents and their causes.
 * @module @mongeflow/drift
 */
export type * from './events.js';
