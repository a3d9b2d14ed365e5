/**
 * Exact optimal transport.
 * @module @mongeflow/core-lp
 */
export type { WassersteinResult } from './compare.js';
export { EXACT_LIMITS, type WassersteinOptions } from './options.js';
export type { SparsePlan } from './plan.js';
export { wasserstein } from './wasserstein.js';
