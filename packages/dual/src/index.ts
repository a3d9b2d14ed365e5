/**
 * The dual of optimal transport: potentials, certificates and witness functions.
 * @module @mongeflow/dual
 */
export type { Certificate } from './certificate/certify.js';
export type { PlanEntries } from './certificate/read-plan.js';
export { neuralCritic, type NeuralCriticResult } from './critic/neural-critic.js';
export type { CriticKind, NeuralCriticOptions } from './critic/options.js';
export type { DualProblem, Solution } from './dual-problem.js';
export { transportDual, wassersteinDual } from './duals.js';
export { kantorovichRubinstein } from './kantorovich-rubinstein.js';
export type { KantorovichRubinsteinOptions } from './options.js';
export type { GivenPotentials } from './potentials.js';
export type { KantorovichRubinsteinResult } from './witness.js';
