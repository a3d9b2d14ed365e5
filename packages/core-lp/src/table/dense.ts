import type { Potentials } from '@mongeflow/base';
import { sum } from '../points/cloud.js';
import { PANEL_POINTS, padded, TILE_BYTES } from '../points/point-costs.js';
import type { SimplexWorkspace } from '../simplex/kernels.js';
import { type Budget, Network, type Solution } from '../simplex/network.js';
import { type Part, type Scale, scaledCost } from './scale.js';

const FEWEST_TO_SUBSAMPLE = 64;
const SUBSAMPLE_RATIO = 4;
/** A guess gains little from the last rounds of a proof. */
const SUBSAMPLE_SWEEPS = 2;

function copyRow(from: Float64Array, columns: Int32Array, scale: Scale, to: Float64Array): void {
  for (let j = 0; j < columns.length; j++) to[j] = scaledCost(from[columns[j]], scale);
}

/** The c-transforms, onto `rows` by `columns` costs, of the potentials of their top left corner. */
function extend(
  costs: Float64Array,
  stride: number,
  rows: number,
  columns: number,
  corner: Potentials,
): Potentials {
  const f = new Float64Array(rows);
  const g = new Float64Array(columns).fill(Infinity);
  for (let i = 0; i < rows; i++) {
    let least = Infinity;
    for (let j = 0; j < corner.g.length; j++) {
      const value = costs[i * stride + j] - corner.g[j];
      if (value < least) least = value;
    }
    f[i] = least;
  }
  corner.f.forEach((potential, i) => {
    for (let j = 0; j < columns; j++) {
      const value = costs[i * stride + j] - potential;
      if (value < g[j]) g[j] = value;
    }
  });
  return { f, g };
}

/**
 * Solves on a full matrix. Its rows and columns come shuffled, so its top left corner is a random subsample, whose
 * potentials say which arcs to start with. They affect the speed alone: optimality is proved over all pairs.
 */
export function solveDense(workspace: SimplexWorkspace, part: Part, scale: Scale, budget: Budget): Solution {
  const { table, rows, columns } = part;
  const stride = padded(columns.length);
  const cells = (rows.length + PANEL_POINTS) * stride;
  const address = workspace.allocate(8 * cells);
  const costs = workspace.f64(address, cells);
  rows.forEach((row, i) => {
    copyRow(table.values.subarray(table.starts[row]), columns, scale, costs.subarray(i * stride));
    costs.fill(0, i * stride + columns.length, (i + 1) * stride);
  });
  workspace.kernels.bindMatrix(address, stride, scale.cap, workspace.allocate(TILE_BYTES));
  workspace.kernels.turnScreenOff();

  function guessPotentials(supply: Float64Array, demand: Float64Array): Potentials | undefined {
    const most = Math.max(supply.length, demand.length);
    if (most < FEWEST_TO_SUBSAMPLE) return undefined;
    const [from, to] = [supply, demand].map((masses) => {
      const kept = masses.subarray(0, Math.ceil(most / SUBSAMPLE_RATIO));
      const total = sum(kept);
      return kept.map((mass) => Math.max(mass / total, Number.EPSILON));
    });
    const { potentials } = solveCorner(from, to, SUBSAMPLE_SWEEPS);
    return extend(workspace.f64(address, cells), stride, supply.length, demand.length, potentials);
  }

  function solveCorner(supply: Float64Array, demand: Float64Array, mostSweeps: number): Solution {
    return new Network(workspace, supply, demand, guessPotentials(supply, demand)).solve(budget, mostSweeps);
  }

  return solveCorner(part.supply, part.demand, Infinity);
}
