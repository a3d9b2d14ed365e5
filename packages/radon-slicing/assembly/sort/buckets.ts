// The counting sort that moves values into their buckets. It keeps the order within a bucket.

/** A bucket with more values than this is distributed again, not left to insertion. */
export const CROWDED = 24;

export function countKeys(keys: usize, count: i32, counters: usize, buckets: i32): void {
  memory.fill(counters, 0, usize(buckets) << 2);
  for (const end = keys + (usize(count) << 2); keys < end; keys += 4) {
    const counter = counters + (usize(load<u32>(keys)) << 2);
    store<u32>(counter, load<u32>(counter) + 1);
  }
}

/** Turns each bucket's count into its first position, and tells whether any bucket is crowded. */
export function countsToStarts(counters: usize, buckets: i32): bool {
  const zero = i32x4.splat(0);
  let before = zero;
  let fullest = zero;
  for (const end = counters + (usize(buckets) << 2); counters < end; counters += 16) {
    const counts = v128.load(counters);
    fullest = i32x4.max_s(fullest, counts);
    let sums = i32x4.add(counts, i64x2.shl(counts, 32));
    sums = i32x4.add(sums, v128.shuffle<i32>(sums, zero, 4, 4, 1, 1));
    v128.store(counters, i32x4.add(before, i32x4.sub(sums, counts)));
    before = i32x4.add(before, v128.shuffle<i32>(sums, sums, 3, 3, 3, 3));
  }
  return v128.any_true(i32x4.gt_s(fullest, i32x4.splat(CROWDED)));
}

/** Leaves each counter at its bucket's end. */
export function scatter(values: usize, keys: usize, count: i32, counters: usize, target: usize): void {
  for (const end = keys + (usize(count) << 2); keys < end; keys += 4, values += 8) {
    const counter = counters + (usize(load<u32>(keys)) << 2);
    const position = load<u32>(counter);
    store<u32>(counter, position + 1);
    store<u64>(target + (usize(position) << 3), load<u64>(values));
  }
}

/** As `scatter`, and moves each value's row number with it. */
export function scatterWithRows(
  values: usize,
  rows: usize,
  keys: usize,
  count: i32,
  counters: usize,
  target: usize,
  targetRows: usize,
): void {
  for (const end = keys + (usize(count) << 2); keys < end; keys += 4, values += 8, rows += 4) {
    const counter = counters + (usize(load<u32>(keys)) << 2);
    const position = load<u32>(counter);
    store<u32>(counter, position + 1);
    store<u64>(target + (usize(position) << 3), load<u64>(values));
    store<u32>(targetRows + (usize(position) << 2), load<u32>(rows));
  }
}
