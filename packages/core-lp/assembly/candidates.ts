// The sparse set of arcs that pivots choose from.
//
// Invariant: the tree holds its own flows and costs and never refers to this list, so any arc may be added or
// dropped between pivots.
import { Arcs } from './arrays';
import { cutoff, entryOf, price, shortlistLength } from './sweep';
import { nodeCount, NONE, sourceCount } from './tree';

export let arcs = changetype<Arcs>(0);
export let arcCount: i32;
let capacity: i32;

/** The list must have room for every shortlist at least. */
export function bindCandidates(list: Arcs, room: i32): void {
  arcs = list;
  capacity = room;
  arcCount = 0;
}

export function candidatesAreFull(): bool {
  return arcCount === capacity;
}

/** Does nothing if the list is full. */
export function addCandidate(source: i32, sink: i32, cost: f64): void {
  if (arcCount < capacity) arcs.put(arcCount++, source, sink, cost);
}

function reducedCostAt(index: i32): f64 {
  const arc = arcs[index];
  return arc.cost - price[arc.source] + price[arc.sink];
}

/** Keeps the arcs that are cheap enough to be wanted again, unless a shortlist is about to bring them back. */
function dropDearArcs(keepFactor: f64): void {
  let total: f64 = 0;
  for (let index = 0; index < arcCount; index++) total += reducedCostAt(index);
  const dearest = (keepFactor * total) / arcCount;
  const room = capacity - nodeCount * shortlistLength;
  let kept = 0;
  for (let index = arcCount - min(arcCount, room); index < arcCount; index++) {
    const arc = arcs[index];
    const reducedCost = reducedCostAt(index);
    if (reducedCost <= dearest && reducedCost >= cutoff[arc.source] && reducedCost >= cutoff[arc.sink]) {
      arcs.put(kept++, arc.source, arc.sink, arc.cost);
    }
  }
  arcCount = kept;
}

/** Takes in the last sweep's shortlists, every node's best arc first, and returns the size of the list. */
export function adoptShortlists(keepFactor: f64): i32 {
  dropDearArcs(keepFactor);
  for (let rank = 0; rank < shortlistLength; rank++) {
    for (let node = 0; node < nodeCount; node++) {
      const entry = entryOf(node, rank);
      if (entry.partner === NONE) continue;
      if (node < sourceCount) arcs.put(arcCount++, node, entry.partner, entry.cost);
      else if (entry.reducedCost >= cutoff[entry.partner])
        arcs.put(arcCount++, entry.partner, node, entry.cost);
    }
  }
  return arcCount;
}
