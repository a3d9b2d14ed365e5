/**
 * Entropic optimal transport.
 * @module @mongeflow/sinkhorn
 */
export { sinkhornDivergence, type SinkhornDivergenceResult } from './divergence.js';
export type {
  AccuracyOptions,
  SinkhornDivergenceOptions,
  SinkhornOptions,
  SinkhornTransportOptions,
} from './options.js';
export type { EntropicPlan } from './plan.js';
export type { SinkhornTransportResult } from './result.js';
export { sinkhorn, type SinkhornResult } from './sinkhorn.js';
export { sinkhornTransport } from './transport.js';
