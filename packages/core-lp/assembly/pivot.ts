// One exchange of arcs.
//
// Invariant: the tree is strongly feasible: flows are non-negative, and an arc with no flow points towards the
// root. Removing the last blocking arc of the cycle, counted from its apex, keeps it so, and then no basis can
// come back however degenerate the problem is (Cunningham's rule).
import { Ints } from './arrays';
import {
  flow,
  lastDescendant,
  link,
  next,
  NONE,
  parent,
  parentCost,
  previous,
  shiftSubtree,
  subtreeSize,
} from './tree';

/** The nodes from each end of the entering arc up to the apex, which is left out. */
export let sourcePath = changetype<Ints>(0);
let sinkPath = changetype<Ints>(0);

export function bindPaths(fromSource: Ints, fromSink: Ints): void {
  sourcePath = fromSource;
  sinkPath = fromSink;
}

/** Both paths alternate between sources and sinks, so that the arcs at even steps lose flow. */
function pushFlow(path: Ints, length: i32, amount: f64): void {
  const flows = flow;
  for (let step = 0; step < length; step++) {
    flows[path[step]] -= amount;
    amount = -amount;
  }
}

function growSubtrees(path: Ints, start: i32, end: i32, change: i32): void {
  const sizes = subtreeSize;
  for (let step = start; step < end; step++) sizes[path[step]] += change;
}

function replaceLastDescendant(from: i32, old: i32, replacement: i32): void {
  for (let node = from; node !== NONE && lastDescendant[node] === old; node = parent[node]) {
    lastDescendant[node] = replacement;
  }
}

/** Cuts off the subtree of `stem[cut]`, turns it so that `stem[0]` is its top, and hangs it below `newParent`. */
function rehang(stem: Ints, cut: i32, newParent: i32, newFlow: f64, newCost: f64): void {
  const top = stem[0];
  const oldParent = parent[stem[cut]];
  const moved = subtreeSize[stem[cut]];

  // In the new preorder, each stem node follows the one below it, with what is left of its own subtree.
  let oldLast = lastDescendant[top];
  let tail = oldLast;
  let before = previous[top];
  let after = next[oldLast];
  for (let step = 1; step <= cut; step++) {
    const node = stem[step];
    const beforeNode = previous[node];
    const last = lastDescendant[node];
    inline.always(link(tail, node));
    tail = before;
    if (last !== oldLast) {
      inline.always(link(tail, after));
      tail = last;
      after = next[last];
      oldLast = last;
    }
    before = beforeNode;
  }
  link(before, after);
  replaceLastDescendant(oldParent, oldLast, before);
  link(tail, next[newParent]);
  link(newParent, top);
  replaceLastDescendant(newParent, newParent, tail);

  for (let step = cut; step > 0; step--) {
    const node = stem[step];
    const below = stem[step - 1];
    parent[node] = below;
    flow[node] = flow[below];
    parentCost[node] = parentCost[below];
    subtreeSize[node] = moved - subtreeSize[below];
    lastDescendant[node] = tail;
  }
  parent[top] = newParent;
  flow[top] = newFlow;
  parentCost[top] = newCost;
  subtreeSize[top] = moved;
  lastDescendant[top] = tail;
}

/** Brings an arc with a negative reduced cost into the tree. */
export function pivot(source: i32, sink: i32, cost: f64, reducedCost: f64): void {
  const fromSource = sourcePath;
  const fromSink = sinkPath;
  const parents = parent;
  const sizes = subtreeSize;
  const flows = flow;

  // The smaller subtree cannot hold the other node, so its top is below the apex.
  let sourceSteps = 0;
  let sinkSteps = 0;
  for (let left = source, right = sink; left !== right;) {
    if (sizes[left] < sizes[right]) {
      fromSource[sourceSteps++] = left;
      left = parents[left];
    } else {
      fromSink[sinkSteps++] = right;
      right = parents[right];
    }
  }

  let amount: f64 = Infinity;
  let cut = 0;
  let cutsSinkPath = false;
  for (let step = 0; step < sourceSteps; step += 2) {
    if (flows[fromSource[step]] < amount) {
      amount = flows[fromSource[step]];
      cut = step;
    }
  }
  for (let step = 0; step < sinkSteps; step += 2) {
    if (flows[fromSink[step]] <= amount) {
      amount = flows[fromSink[step]];
      cut = step;
      cutsSinkPath = true;
    }
  }
  if (amount > 0) {
    pushFlow(fromSource, sourceSteps, amount);
    pushFlow(fromSink, sinkSteps, amount);
  }

  const stem = cutsSinkPath ? fromSink : fromSource;
  const moved = sizes[stem[cut]];
  growSubtrees(stem, cut + 1, cutsSinkPath ? sinkSteps : sourceSteps, -moved);
  growSubtrees(cutsSinkPath ? fromSource : fromSink, 0, cutsSinkPath ? sourceSteps : sinkSteps, moved);
  rehang(stem, cut, cutsSinkPath ? source : sink, amount, cost);
  shiftSubtree(stem[0], cutsSinkPath ? -reducedCost : reducedCost);
}
