/**
 * Exact optimal transport.
 * @module @mongeflow/core-lp
 */
export type { WassersteinResult } from './compare.js';
export { EXACT_LIMITS, type TransportOptions, type WassersteinOptions } from './options.js';
export type { SparsePlan } from './plan.js';
export {
  type PartialTransportOptions,
  type PartialTransportResult,
  solvePartialTransport,
  solveTransport,
  type TransportResult,
} from './solve-transport.js';
export type { SparseCosts } from './table/table.js';
export { wasserstein } from './wasserstein.js';
