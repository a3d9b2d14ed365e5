// The counting sort that moves values into their buckets. It keeps the order within a bucket.

/** A bucket with more values than this is distributed again, not left to insertion. */
export const CROWDED = 24;

class Counter {
  /** Adds one, and returns the count from before. */
  @inline static next(counters: usize, key: u32): usize {
    const before = load<u32>(counters + (key << 2));
    store<u32>(counters + (key << 2), before + 1);
    return before;
  }
}

export function countKeys(keys: usize, count: i32, counters: usize, buckets: i32): void {
  memory.fill(counters, 0, usize(buckets) << 2);
  const end = keys + (usize(count) << 2);
  for (; keys + 16 <= end; keys += 16) {
    const first = load<u32>(keys);
    const second = load<u32>(keys, 4);
    const third = load<u32>(keys, 8);
    const fourth = load<u32>(keys, 12);
    Counter.next(counters, first);
    Counter.next(counters, second);
    Counter.next(counters, third);
    Counter.next(counters, fourth);
  }
  for (; keys < end; keys += 4) Counter.next(counters, load<u32>(keys));
}

/** Turns each bucket's count into its first position, and tells whether any bucket is crowded. */
export function countsToStarts(counters: usize, buckets: i32): bool {
  const zero = i32x4.splat(0);
  let before = zero;
  let fullest = zero;
  const end = counters + (usize(buckets) << 2);
  do {
    const counts = v128.load(counters);
    fullest = i32x4.max_s(fullest, counts);
    let sums = i32x4.add(counts, i64x2.shl(counts, 32));
    sums = i32x4.add(sums, v128.shuffle<i32>(sums, zero, 4, 4, 1, 1));
    v128.store(counters, i32x4.add(before, i32x4.sub(sums, counts)));
    before = i32x4.add(before, v128.shuffle<i32>(sums, sums, 3, 3, 3, 3));
    counters += 16;
  } while (counters < end);
  return v128.any_true(i32x4.gt_s(fullest, i32x4.splat(CROWDED)));
}

/** Leaves each counter at its bucket's end. */
export function scatter(values: usize, keys: usize, count: i32, counters: usize, target: usize): void {
  const end = keys + (usize(count) << 2);
  for (; keys + 16 <= end; keys += 16, values += 32) {
    const first = Counter.next(counters, load<u32>(keys));
    const second = Counter.next(counters, load<u32>(keys, 4));
    const third = Counter.next(counters, load<u32>(keys, 8));
    const fourth = Counter.next(counters, load<u32>(keys, 12));
    store<u64>(target + (first << 3), load<u64>(values));
    store<u64>(target + (second << 3), load<u64>(values, 8));
    store<u64>(target + (third << 3), load<u64>(values, 16));
    store<u64>(target + (fourth << 3), load<u64>(values, 24));
  }
  for (; keys < end; keys += 4, values += 8) {
    store<u64>(target + (Counter.next(counters, load<u32>(keys)) << 3), load<u64>(values));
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
    const position = Counter.next(counters, load<u32>(keys));
    store<u64>(target + (position << 3), load<u64>(values));
    store<u32>(targetRows + (position << 2), load<u32>(rows));
  }
}
