import type { Matrix } from '@mongeflow/base';
import { type Estimator, readWeights } from '@mongeflow/base/internal';
import { uniform } from './costs/costs.js';
import { SlidingCosts } from './costs/sliding.js';
import { combineTerms, isSameCloud, ownTerm, type SinkhornDivergenceResult } from './divergence.js';
import { type Cloud, Ground } from './ground.js';
import type { Settings } from './options.js';
import { softTransform, type Solution, solve } from './solver/solve.js';

function lastRows({ samples, points }: Cloud, count: number): Cloud {
  const { data, dims, rows } = points;
  return {
    samples,
    points: { data: data.subarray((rows - count) * dims), dims, rows: count },
    masses: uniform(count),
  };
}

/**
 * A new point's potential in a symmetric problem, given its `answer` to the other points. It also sends mass to
 * itself, so u = exp(potential / epsilon) solves mass u^2 + exp(-answer / epsilon) u = 1.
 */
function withOwnMass(answer: number, mass: number, epsilon: number): number {
  const half = Math.exp(-answer / epsilon) / 2;
  return -epsilon * Math.log(half + Math.sqrt(half * half + mass));
}

/** Solves the reference's own term once, and starts each window's two terms from those of the window before. */
export function divergenceEstimator(
  reference: Matrix,
  settings: Settings,
  xWeights: ArrayLike<number> | undefined,
): Estimator<SinkhornDivergenceResult> {
  const side = { samples: reference, weights: readWeights(xWeights, reference.rows, 'xWeights') };
  const ground = new Ground(settings, [side]);
  const x = ground.cloud(side, 'the reference');
  const withItself = ground.between(x, x);
  const accuracy = ground.accuracy(withItself);
  const own = ownTerm(ground, x, solve(withItself, accuracy));
  const [acrossCosts, ownCosts] = [new SlidingCosts(reference.dims), new SlidingCosts(reference.dims)];
  let last: { y: Cloud; across: Solution; yOwn: Solution } | undefined;

  /** Rows that stay keep their potentials; those that enter answer the potentials of the `other` side. */
  function carry({ potentials }: Solution, other: Cloud, y: Cloud, entered: number): Float64Array {
    const kept = y.masses.length - entered;
    const g = new Float64Array(y.masses.length);
    g.set(potentials.g.subarray(potentials.g.length - kept));
    if (entered > 0)
      g.set(softTransform(ground.between(lastRows(y, entered), other), potentials.f, accuracy.epsilon), kept);
    return g;
  }

  function solveAcross(y: Cloud, entered: number): Solution {
    const kept = last ? y.masses.length - entered : 0;
    const start = last && kept > 0 ? carry(last.across, x, y, entered) : undefined;
    const transport = ground.between(x, y);
    return { ...solve(acrossCosts.slide(transport, x.masses.length, kept), accuracy, start), transport };
  }

  function solveOwn(y: Cloud, entered: number): Solution {
    const kept = last ? y.masses.length - entered : 0;
    const start = last && kept > 0 ? carry(last.yOwn, last.y, y, entered) : undefined;
    for (let j = kept; start && j < start.length; j++)
      start[j] = withOwnMass(start[j], y.masses[j], accuracy.epsilon);
    const transport = ground.between(y, y);
    return { ...solve(ownCosts.slide(transport, kept, kept), accuracy, start), transport };
  }

  function forgetCosts(): void {
    acrossCosts.forget();
    ownCosts.forget();
  }

  return {
    update(window, { entered }) {
      const y = ground.cloud({ samples: window }, 'the window');
      const isSame = isSameCloud(x, y);
      if (isSame) forgetCosts();
      const across = isSame ? own.solution : solveAcross(y, entered);
      const yOwn = isSame ? own.solution : solveOwn(y, entered);
      last = { y, across, yOwn };
      return combineTerms(ground, own, y, across, yOwn);
    },
    close: forgetCosts,
  };
}
