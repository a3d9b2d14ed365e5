/**
 * The types that all mongeflow packages share, and their one error.
 * @module @mongeflow/base
 */
export { type ErrorCode, MongeflowError, type Notice } from './errors.js';
export type {
  Comparison,
  EstimatorSpec,
  RowRange,
  Span,
  TimeRange,
  WindowCut,
  WindowPlace,
} from './estimator.js';
export type { CategoryColumn, Column, EmbeddingColumn, Frame, NumberColumn, TimeColumn } from './frame.js';
export type { Numbers } from './numbers.js';
export type { DistanceOptions, Status } from './options.js';
export type { FlatSamples, Matrix, Samples } from './samples.js';
export type { Metric, MetricFunction } from './ground.js';
export type { SparseCosts } from './sparse-costs.js';
export type { Plan, Potentials } from './transport.js';
