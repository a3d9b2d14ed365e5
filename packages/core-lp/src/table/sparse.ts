import type { SimplexWorkspace } from '../simplex/kernels.js';
import { type Budget, Network, type Solution } from '../simplex/network.js';
import { type Part, type Scale, scaledCost } from './scale.js';
import { forEachAllowed } from './table.js';

function positionsOf(picked: Int32Array, count: number): Int32Array {
  const positions = new Int32Array(count).fill(-1);
  picked.forEach((index, position) => (positions[index] = position));
  return positions;
}

/** Solves on a list of allowed arcs. The part's rows and columns are in rising order. */
export function solveSparse(workspace: SimplexWorkspace, part: Part, scale: Scale, budget: Budget): Solution {
  const { table, rows, columns } = part;
  const [sourceOf, sinkOf] = [positionsOf(rows, table.rows), positionsOf(columns, table.columns)];
  // An arc is two 32-bit ends and a cost, as in `assembly/arrays.ts`.
  const most = table.values.length;
  const arcs = workspace.allocate(16 * most);
  const [ends, costs] = [workspace.i32(arcs, 4 * most), workspace.f64(arcs, 2 * most)];
  const starts = new Int32Array(rows.length + 1);
  let count = 0;
  forEachAllowed(table, (row, column, value) => {
    if (sourceOf[row] < 0 || sinkOf[column] < 0) return;
    ends[4 * count] = sourceOf[row];
    ends[4 * count + 1] = sinkOf[column];
    costs[2 * count + 1] = scaledCost(value, scale);
    // Every row with mass has an arc, so each start gets written.
    starts[sourceOf[row] + 1] = ++count;
  });
  workspace.kernels.bindListedArcs(arcs, workspace.copyIn(starts), scale.cap);
  workspace.kernels.turnScreenOff();
  return new Network(workspace, part.supply, part.demand).solve(budget);
}
