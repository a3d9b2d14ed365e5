// Choosing entering arcs among the candidates, a block at a time.
//
// Invariant: an arc enters only if its reduced cost is negative by more than the rounding error of its own two
// potentials. So noise causes no pivots, and a huge cost in one place hides no small gain in another.
import { Arc } from './arrays';
import { arcCount, arcs } from './candidates';
import { pivot } from './pivot';
import { potential, refreshPotentials } from './tree';

/** 2^-47: room for the rounding of a batch of shifts. */
export const TOLERANCE: f64 = 7.105427357601002e-15;

let cursor: i32;

export function rewindPricing(): void {
  cursor = 0;
}

/** The best arc of the first block that holds an improving one, or null. */
function findEnteringArc(blockSize: i32, noise: f64): Arc | null {
  const values = potential;
  const list = arcs;
  const count = arcCount;
  let enteringArc: Arc | null = null;
  let lowest = -noise;
  let start = cursor;
  for (let seen = 0; seen < count && enteringArc === null;) {
    const end = min(start + blockSize, count);
    for (let index = start; index < end; index++) {
      const arc = list[index];
      const atSource = values[arc.source];
      const atSink = values[arc.sink];
      const reducedCost = arc.cost - atSource + atSink;
      if (reducedCost < lowest && reducedCost < -TOLERANCE * (abs(atSource) + abs(atSink))) {
        lowest = reducedCost;
        enteringArc = arc;
      }
    }
    seen += end - start;
    start = end === count ? 0 : end;
  }
  cursor = start;
  return enteringArc;
}

/** Whether any candidate could enter. */
export function canImprove(): bool {
  return findEnteringArc(1, TOLERANCE * TOLERANCE * refreshPotentials()) !== null;
}

/** Makes up to `most` pivots and returns how many. None means that the tree is optimal over the candidates. */
export function pivotBatch(most: i32, blockSize: i32): i32 {
  let noise = TOLERANCE * TOLERANCE * refreshPotentials();
  for (let pivots = 0; pivots < most; pivots++) {
    const arc = findEnteringArc(blockSize, noise);
    if (arc === null) return pivots;
    const reducedCost = arc.cost - potential[arc.source] + potential[arc.sink];
    pivot(arc.source, arc.sink, arc.cost, reducedCost);
    // A shift wipes out the digits below its own last one, until the next refresh.
    noise = max(noise, -TOLERANCE * reducedCost);
  }
  return most;
}
