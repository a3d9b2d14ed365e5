// A strongly feasible tree of real arcs, so that every iterate is a plan and no artificial cost eats precision.
//
// Invariant: each shipment uses up one of its ends, which becomes the child of the other, so no cycle forms.
// Only sources, whose arcs point towards the root, can be left to hang by an empty arc.
import { Floats } from './arrays';
import { arcCount, arcs } from './candidates';
import { pairCost } from './costs';
import { sourcePath } from './pivot';
import { flow, nodeCount, NONE, parent, parentCost, root, sourceCount, threadTree } from './tree';

function attach(child: i32, above: i32, amount: f64, cost: f64): void {
  parent[child] = above;
  flow[child] = amount;
  parentCost[child] = cost;
}

function ship(source: i32, sink: i32, cost: f64, remaining: Floats): void {
  const amount = min(remaining[source], remaining[sink]);
  remaining[source] -= amount;
  remaining[sink] -= amount;
  if (remaining[sink] === 0) attach(sink, source, amount, cost);
  else attach(source, sink, amount, cost);
}

/**
 * Ships greedily along the candidates, then along any arcs. `remaining` holds each node's positive mass, and is
 * used up. The root, the heaviest sink, takes what is left, and with it any rounding difference in the totals.
 */
export function buildFirstTree(remaining: Floats): void {
  for (let node = 0; node < nodeCount; node++) parent[node] = NONE;
  remaining[root] = 0;
  for (let index = 0; index < arcCount; index++) {
    const arc = arcs[index];
    if (remaining[arc.source] > 0 && remaining[arc.sink] > 0) ship(arc.source, arc.sink, arc.cost, remaining);
  }
  for (let source = 0, sink = sourceCount; source < sourceCount && sink < nodeCount;) {
    if (remaining[source] === 0) source++;
    else if (remaining[sink] === 0) sink++;
    else ship(source, sink, pairCost(source, sink - sourceCount), remaining);
  }
  for (let source = 0; source < sourceCount; source++) {
    if (parent[source] === NONE)
      attach(source, root, remaining[source], pairCost(source, root - sourceCount));
  }
  threadTree(sourcePath);
}
