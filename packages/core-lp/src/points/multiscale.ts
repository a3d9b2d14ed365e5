import type { Potentials } from '@mongeflow/base';
import type { SimplexWorkspace } from '../simplex/kernels.js';
import { type Budget, Network, type Solution } from '../simplex/network.js';
import type { Cloud } from './cloud.js';
import { coarsen } from './coarsen.js';
import { type CostModel, cTransform, withPointCosts } from './point-costs.js';

/** A side this many times smaller than the other is kept whole, which gives it a sharper guess. */
const LOPSIDED = 3;
const FEWEST_POINTS_TO_COARSEN = 48;
/** A guess gains little from the last rounds of a proof. */
const COARSE_SWEEPS = 2;

/**
 * Solves transport between clouds of equal mass. The potentials of a coarser copy of the problem, solved the
 * same way, say which few arcs to start with. They affect the speed alone: optimality is proved over all pairs.
 */
export function solveMultiscale(
  workspace: SimplexWorkspace,
  model: CostModel,
  clouds: readonly [Cloud, Cloud],
  budget: Budget,
): Solution {
  function guessPotentials(x: Cloud, y: Cloud): Potentials | undefined {
    const most = Math.max(x.rows, y.rows);
    if (most < FEWEST_POINTS_TO_COARSEN) return undefined;
    const [coarseX, coarseY] = [x, y].map((cloud) => (most > LOPSIDED * cloud.rows ? cloud : coarsen(cloud)));
    const { f, g } = solveLevel(coarseX, coarseY, COARSE_SWEEPS).potentials;
    return { f: cTransform(workspace, model, x, coarseY, g), g: cTransform(workspace, model, y, coarseX, f) };
  }

  function solveLevel(x: Cloud, y: Cloud, mostSweeps: number): Solution {
    const guess = guessPotentials(x, y);
    return withPointCosts(workspace, model, [x, y], () =>
      new Network(workspace, x.masses, y.masses, guess).solve(budget, mostSweeps),
    );
  }

  return solveLevel(...clouds, Infinity);
}
