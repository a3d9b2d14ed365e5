// A sweep over a list of allowed arcs, which takes time in their number and not in that of all pairs.
import { costsAreListed } from './costs';
import { firstArc, listedArcs } from './listed-arcs';
import { offer, sweepSources } from './sweep';
import { sourceCount } from './tree';

/** Stands in for `sweepSources`. A list is always priced in full, whatever `firstColumn` is. */
export function sweepAllowed(start: i32, end: i32, firstColumn: i32): void {
  if (!costsAreListed()) return sweepSources(start, end, firstColumn);
  for (let index = firstArc[start]; index < firstArc[end]; index++) {
    const arc = listedArcs[index];
    offer(arc.source, sourceCount + arc.sink, arc.cost);
  }
}
