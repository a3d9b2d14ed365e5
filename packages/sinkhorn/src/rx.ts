/**
 * The operator that follows the Sinkhorn divergence over a stream of windows.
 * @module @mongeflow/sinkhorn/rx
 */
export {};
