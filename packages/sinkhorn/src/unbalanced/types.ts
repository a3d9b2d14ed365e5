import type { DistanceOptions, Metric, Plan, Potentials, Status } from '@mongeflow/base';
import type { AccuracyOptions } from '../options.js';

/** Options of {@link unbalancedTransport}. */
export interface UnbalancedTransportOptions extends AccuracyOptions {
  /** The weight of the entropy. Default a twentieth of the mean cost, or of the penalties' sum if that is less. */
  readonly epsilon?: number;
  /**
   * The weight of each marginal's KL term, in the units of cost: one for both sides, or one for each. Mass whose
   * move would cost well over the sum of the two stays put. `Infinity` holds one side to its masses.
   */
  readonly penalty: number | readonly [x: number, y: number];
}

/** Options of {@link unbalancedSinkhorn}. The result does not depend on `seed`. */
export interface UnbalancedSinkhornOptions extends UnbalancedTransportOptions, DistanceOptions {
  /** The ground distance. Default `'euclidean'`. */
  readonly metric?: Metric;
}

/** The result of {@link unbalancedTransport}. */
export interface UnbalancedTransportResult {
  /** <P, C>: the sum of mass times cost. */
  readonly cost: number;
  /** `cost` plus the three KL terms: what the plan minimises. */
  readonly objective: number;
  /** The plan's total. */
  readonly mass: number;
  /** The plan's row sums and column sums. An outlier's is far below its own mass. */
  readonly marginals: { readonly x: Float64Array; readonly y: Float64Array };
  /** P_ij = a_i b_j exp((f_i + g_j - C_ij) / epsilon). */
  readonly plan: Plan;
  /** `Infinity` for a point that has no finite cost to any mass. */
  readonly potentials: Potentials;
  /** The one given, or the default that was taken. */
  readonly epsilon: number;
  /** The L1 distance from the column sums to b_j exp(-g_j / penalty), which they are at the optimum, over `mass`. */
  readonly marginalError: number;
  /** How many updates of both potentials were made. */
  readonly iterations: number;
  /** `'converged'` if `marginalError` is within the tolerance, and otherwise `'iteration-limit'`. */
  readonly status: Status;
}

/** The result of {@link unbalancedSinkhorn}. */
export interface UnbalancedSinkhornResult extends UnbalancedTransportResult {
  /** The p-th root of `cost`. It leaves out what was not moved, so read it together with `mass`. */
  readonly distance: number;
}
