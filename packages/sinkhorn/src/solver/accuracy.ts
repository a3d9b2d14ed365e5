/** A default epsilon is given up after this many iterations, if a larger one can help. */
const TRIAL_ITERATIONS = 1200;
/** Potentials that span fewer epsilons than this are not what holds a solve up. */
const EASY_SPAN = 400;
/** Potentials that span this many epsilons still have the digits that the marginals need. */
const WIDEST_SPAN = 1e6;
const LEAST_RISE = 16;

export interface Accuracy {
  readonly epsilon: number;
  /** The caller gave no epsilon, so another may take the place of this one. */
  readonly isDefault?: boolean;
  /** The plan's cost is of no use to the caller, so it need not be accurate. */
  readonly ignoresCost?: boolean;
  readonly tolerance: number;
  readonly maxIterations: number;
}

export interface Attempt {
  readonly isSolved: boolean;
  readonly iterations: number;
  /** How many epsilons the potentials have to span, as far as the attempt showed. */
  readonly span: number;
}

export function greatestSize(values: Float64Array): number {
  return values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
}

/**
 * The default epsilon suits the bulk of the rows. Where some mass has to go very much further, the potentials span
 * too many epsilons to be found, or even to be held in double precision. Only a solve can tell, so the default is
 * raised until one succeeds. Returns the last attempt, with the iterations of all.
 */
export function raiseUntilSolved<Reached extends Attempt>(
  accuracy: Accuracy,
  attempt: (accuracy: Accuracy) => Reached,
): Reached & { epsilon: number } {
  let { epsilon, isDefault } = accuracy;
  for (let iterations = 0; ;) {
    const left = accuracy.maxIterations - iterations;
    const isTrial = isDefault && left > TRIAL_ITERATIONS;
    const maxIterations = isTrial ? TRIAL_ITERATIONS : left;
    const reached = attempt({ ...accuracy, epsilon, isDefault: isTrial, maxIterations });
    iterations += reached.iterations;
    if (reached.isSolved || !isTrial) return { ...reached, epsilon, iterations };
    isDefault = reached.span > EASY_SPAN && reached.span < Infinity;
    if (isDefault) epsilon *= Math.max(LEAST_RISE, reached.span / WIDEST_SPAN);
  }
}
