// Sorts values that are each within a few places of where they belong.
import { Lanes } from '../lanes';

/**
 * Sweeps a sorting network along each half of the values, in a lane of its own, with no branch on the data.
 * Each step sorts the next four values, merges them with the four largest so far (Batcher's odd-even merge),
 * puts the lower four down and carries the rest on.
 */
export function sweepNetwork(values: usize, count: i32): void {
  const half = usize(count >> 3) << 5;
  if (half === 0) return;
  let held0 = f64x2.splat(-Infinity);
  let held1 = held0;
  let held2 = held0;
  let held3 = held0;
  // The first step puts down those infinities, and the second overwrites them.
  let out = values;
  for (let at = values, end = values + half; at < end; out = at, at += 32) {
    const near = v128.load(at);
    const nearNext = v128.load(at, 16);
    const far = v128.load(at + half);
    const farNext = v128.load(at + half, 16);
    const a = Lanes.firsts(near, far);
    const b = Lanes.seconds(near, far);
    const c = Lanes.firsts(nearNext, farNext);
    const d = Lanes.seconds(nearNext, farNext);

    const abLow = f64x2.pmin(a, b);
    const abHigh = f64x2.pmax(a, b);
    const cdLow = f64x2.pmin(c, d);
    const cdHigh = f64x2.pmax(c, d);
    const innerA = f64x2.pmax(abLow, cdLow);
    const innerB = f64x2.pmin(abHigh, cdHigh);
    const next0 = f64x2.pmin(abLow, cdLow);
    const next1 = f64x2.pmin(innerA, innerB);
    const next2 = f64x2.pmax(innerA, innerB);
    const next3 = f64x2.pmax(abHigh, cdHigh);

    const evenA = f64x2.pmax(held0, next0);
    const evenB = f64x2.pmin(held2, next2);
    const oddA = f64x2.pmax(held1, next1);
    const oddB = f64x2.pmin(held3, next3);
    const even0 = f64x2.pmin(held0, next0);
    const even1 = f64x2.pmin(evenA, evenB);
    const even2 = f64x2.pmax(evenA, evenB);
    const even3 = f64x2.pmax(held2, next2);
    const odd0 = f64x2.pmin(held1, next1);
    const odd1 = f64x2.pmin(oddA, oddB);
    const odd2 = f64x2.pmax(oddA, oddB);

    Lanes.storeApart(out, half, even0, f64x2.pmin(even1, odd0));
    Lanes.storeApart(out + 16, half, f64x2.pmax(even1, odd0), f64x2.pmin(even2, odd1));
    held0 = f64x2.pmax(even2, odd1);
    held1 = f64x2.pmin(even3, odd2);
    held2 = f64x2.pmax(even3, odd2);
    held3 = f64x2.pmax(held3, next3);
  }
  Lanes.storeApart(out, half, held0, held1);
  Lanes.storeApart(out + 16, half, held2, held3);
}

/** Insertion sort that skips eight values at a time where they are in order. */
export function insertStragglers(values: usize, count: i32): void {
  const end = values + (usize(count) << 3);
  for (let block = values; block + 8 < end; block += 64) {
    const descents = v128.or(
      v128.or(
        f64x2.lt(v128.load(block, 8), v128.load(block)),
        f64x2.lt(v128.load(block, 24), v128.load(block, 16)),
      ),
      v128.or(
        f64x2.lt(v128.load(block, 40), v128.load(block, 32)),
        f64x2.lt(v128.load(block, 56), v128.load(block, 48)),
      ),
    );
    if (!v128.any_true(descents)) continue;
    for (let at = block + 8, stop = min(block + 72, end); at < stop; at += 8) {
      const value = load<f64>(at);
      let hole = at;
      for (; hole > values && load<f64>(hole - 8) > value; hole -= 8) store<f64>(hole, load<f64>(hole - 8));
      store<f64>(hole, value);
    }
  }
}

/** Insertion sort that moves each value's row number with it. Equal values keep their order. */
export function insertWithRows(values: usize, rows: usize, count: i32): void {
  for (let i: usize = 1; i < usize(count); i++) {
    const value = load<f64>(values + (i << 3));
    if (load<f64>(values + (i << 3) - 8) <= value) continue;
    const row = load<i32>(rows + (i << 2));
    let hole = i;
    do {
      store<f64>(values + (hole << 3), load<f64>(values + (hole << 3) - 8));
      store<i32>(rows + (hole << 2), load<i32>(rows + (hole << 2) - 4));
      hole--;
    } while (hole > 0 && load<f64>(values + (hole << 3) - 8) > value);
    store<f64>(values + (hole << 3), value);
    store<i32>(rows + (hole << 2), row);
  }
}
