// The basis: a spanning tree over the sources (nodes from 0) and the sinks (the nodes after them).
//
// Invariant: each node but the root holds the flow and the cost of the arc to its parent, which always runs
// from the source to the sink. `next` and `previous` link the nodes in a preorder ring, in which a subtree runs
// from its top to `lastDescendant`. On a tree arc, cost - potential[source] + potential[sink] is 0.
import { Floats, Ints } from './arrays';

export const NONE: i32 = -1;

export let sourceCount: i32;
export let nodeCount: i32;
export let root: i32;
export let parent = changetype<Ints>(0);
export let next = changetype<Ints>(0);
export let previous = changetype<Ints>(0);
export let lastDescendant = changetype<Ints>(0);
export let subtreeSize = changetype<Ints>(0);
export let flow = changetype<Floats>(0);
export let parentCost = changetype<Floats>(0);
export let potential = changetype<Floats>(0);
let potentialRemainder = changetype<Floats>(0);

/** `links` has room for four integers a node, and `costs` for two floats a node. */
export function bindTree(
  sources: i32,
  nodes: i32,
  rootSink: i32,
  parents: Ints,
  flows: Floats,
  potentials: Floats,
  links: usize,
  costs: Floats,
): void {
  sourceCount = sources;
  nodeCount = nodes;
  root = rootSink;
  parent = parents;
  flow = flows;
  potential = potentials;
  next = changetype<Ints>(links);
  previous = changetype<Ints>(links + 4 * nodes);
  lastDescendant = changetype<Ints>(links + 8 * nodes);
  subtreeSize = changetype<Ints>(links + 12 * nodes);
  parentCost = costs;
  potentialRemainder = changetype<Floats>(costs.address(nodes));
}

export function link(first: i32, second: i32): void {
  next[first] = second;
  previous[second] = first;
}

/** Derives the ring and the subtree records from `parent`. `pending` is scratch, one integer a node. */
export function threadTree(pending: Ints): void {
  for (let node = 0; node < nodeCount; node++) subtreeSize[node] = 0;
  link(root, root);
  subtreeSize[root] = 1;
  for (let node = 0; node < nodeCount; node++) {
    let count = 0;
    for (let above = node; subtreeSize[above] === 0; above = parent[above]) pending[count++] = above;
    while (count > 0) {
      const child = pending[--count];
      link(child, next[parent[child]]);
      link(parent[child], child);
      subtreeSize[child] = 1;
    }
  }
  for (let node = 0; node < nodeCount; node++) lastDescendant[node] = node;
  for (let node = previous[root]; node !== root; node = previous[node]) {
    const above = parent[node];
    if (subtreeSize[above] === 1) lastDescendant[above] = lastDescendant[node];
    subtreeSize[above] += subtreeSize[node];
  }
}

/**
 * Recomputes the potentials from the tree's costs, and returns the largest in size. The sums carry their
 * rounding errors along, so a small potential is accurate even below a huge one.
 */
export function refreshPotentials(): f64 {
  let largest: f64 = 0;
  potential[root] = 0;
  potentialRemainder[root] = 0;
  for (let node = next[root]; node !== root; node = next[node]) {
    const above = parent[node];
    const start = potential[above];
    const step = parentCost[node] * <f64>(2 * <i32>(node < sourceCount) - 1);
    const sum = start + step;
    const stepTaken = sum - start;
    const remainder = start - (sum - stepTaken) + (step - stepTaken) + potentialRemainder[above];
    const rounded = sum + remainder;
    potential[node] = rounded;
    potentialRemainder[node] = remainder - (rounded - sum);
    if (abs(rounded) > largest) largest = abs(rounded);
  }
  return largest;
}

/** Raises the potentials of a subtree against all others, by changing whichever part is smaller. */
export function shiftSubtree(top: i32, shift: f64): void {
  const values = potential;
  const forwards = next;
  const backwards = previous;
  let count = subtreeSize[top];
  let front = top;
  let back = lastDescendant[top];
  if (2 * count > nodeCount) {
    count = nodeCount - count;
    front = forwards[back];
    back = backwards[top];
    shift = -shift;
  }
  // Walking from both ends lets two chains of dependent loads overlap.
  for (; count > 1; count -= 2) {
    values[front] += shift;
    values[back] += shift;
    front = forwards[front];
    back = backwards[back];
  }
  if (count === 1) values[front] += shift;
}
