// Costs given as a list of allowed arcs, sorted by source and then by sink. Any other pair costs the cap.
//
// Invariant: only listed arcs are priced. Others enter the tree only to complete the first plan.
import { Arcs, Ints } from './arrays';

export let listedArcs = changetype<Arcs>(0);
/** For each source, its first arc; then the number of arcs. */
export let firstArc = changetype<Ints>(0);

export function setListedArcs(arcs: Arcs, starts: Ints): void {
  listedArcs = arcs;
  firstArc = starts;
}

/** The `sink` of a listed arc is its column. */
export function listedCost(row: i32, column: i32): f64 {
  for (let low = firstArc[row], high = firstArc[row + 1]; low < high;) {
    const middle = (low + high) >> 1;
    const arc = listedArcs[middle];
    if (arc.sink === column) return arc.cost;
    if (arc.sink < column) low = middle + 1;
    else high = middle;
  }
  return Infinity;
}
