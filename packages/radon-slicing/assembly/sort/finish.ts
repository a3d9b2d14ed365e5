// Sorts values that are each within a few places of where they belong.

const LAG_BYTES: usize = 32;

/**
 * Four bubble passes in one, on each half of the values in a lane of its own, with no branch on the data.
 * The four largest values so far are carried along in order, and the smallest of five is put down.
 */
export function bubble(values: usize, count: i32): void {
  if (count < 8) return;
  const half = usize(count >> 1) << 3;
  let first = f64x2.splat(-Infinity);
  let second = first;
  let third = first;
  let fourth = first;
  // The first four steps put down nothing but these infinities.
  for (let at = values; at < values + LAG_BYTES; at += 8) {
    const next = v128.load64_lane(at + half, v128.load64_zero(at), 1);
    first = f64x2.pmax(first, f64x2.pmin(second, next));
    second = f64x2.pmax(second, f64x2.pmin(third, next));
    third = f64x2.pmax(third, f64x2.pmin(fourth, next));
    fourth = f64x2.pmax(fourth, next);
  }
  let at = values;
  for (const end = values + half - LAG_BYTES; at < end; at += 8) {
    const next = v128.load64_lane(at + half, v128.load64_zero(at, LAG_BYTES), 1, LAG_BYTES);
    inline.always(storeLanes(at, half, f64x2.pmin(first, next)));
    first = f64x2.pmax(first, f64x2.pmin(second, next));
    second = f64x2.pmax(second, f64x2.pmin(third, next));
    third = f64x2.pmax(third, f64x2.pmin(fourth, next));
    fourth = f64x2.pmax(fourth, next);
  }
  storeLanes(at, half, first);
  storeLanes(at + 8, half, second);
  storeLanes(at + 16, half, third);
  storeLanes(at + 24, half, fourth);
}

function storeLanes(at: usize, apart: usize, pair: v128): void {
  v128.store64_lane(at, pair, 0);
  v128.store64_lane(at + apart, pair, 1);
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
