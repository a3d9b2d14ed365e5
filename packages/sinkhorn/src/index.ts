/**
 * Entropic optimal transport.
 * @module @mongeflow/sinkhorn
 */
export {};
