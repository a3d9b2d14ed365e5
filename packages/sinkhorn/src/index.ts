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
export {
  type BarycentreOptions,
  type BarycentreResult,
  sinkhornBarycentre,
} from './barycentre/barycentre.js';
export { type ScaledMatrix, scaleMatrix, type ScaleMatrixOptions } from './scaling/scale-matrix.js';
export type {
  UnbalancedSinkhornOptions,
  UnbalancedSinkhornResult,
  UnbalancedTransportOptions,
  UnbalancedTransportResult,
} from './unbalanced/types.js';
export { unbalancedSinkhorn, unbalancedTransport } from './unbalanced/unbalanced.js';
