/**
 * Worker threads for estimates, on Node.
 * @module @mongeflow/pipeline/node
 */
export { workerThreads } from './node/worker-threads.js';
