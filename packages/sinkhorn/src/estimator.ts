import type { Matrix } from '@mongeflow/base';
import { type Estimator, readWeights } from '@mongeflow/base/internal';
import { uniform } from './costs/costs.js';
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

  return {
    update(window, { entered }) {
      const y = ground.cloud({ samples: window }, 'the window');
      const before = entered < window.rows ? last : undefined;
      const isSame = isSameCloud(x, y);
      const across = isSame
        ? own.solution
        : solve(ground.between(x, y), accuracy, before && carry(before.across, x, y, entered));
      const yOwn = isSame
        ? own.solution
        : solve(ground.between(y, y), accuracy, before && carry(before.yOwn, before.y, y, entered));
      last = { y, across, yOwn };
      return combineTerms(ground, own, y, across, yOwn);
    },
    close() {
      // Working memory is borrowed for one update at a time.
    },
  };
}
