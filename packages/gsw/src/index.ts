/**
 * Sliced Wasserstein distances along curved slices.
 * @module @mongeflow/gsw
 */
export { gsw, type GswOptions, type GswResult } from './gsw.js';
export { maxGsw, type MaxGswOptions, type MaxGswResult } from './max-gsw.js';
export type { CircularSlicer, LinearSlicer, PolynomialSlicer, Slicer } from './slicer.js';
