// A distribution sort of finite f64 values: spread them over about as many buckets as there are values,
// spread crowded buckets again, and finish with passes that suit nearly sorted data.
// Up to 64 bytes past the end of an array are read, and never written.
import { countKeys, countsToStarts, CROWDED, scatter, scatterWithRows } from './sort/buckets';
import { sweepNetwork, insertStragglers, insertWithRows } from './sort/finish';
import { SAMPLE_BYTES, writeRadixKeys, writeSquashedKeys } from './sort/keys';

/** Beyond this many values, scattering them widely misses the cache: split them coarsely first. */
const MOST_IN_ONE_ROUND = 1 << 18;
const COARSE_BUCKETS = 1 << 9;
/** Rounds that follow a sample, before the radix rounds that are sure to end. */
const SAMPLED_ROUNDS = 2;
/** A crowded bucket that waits its turn: first position, count and round, as i32. */
const TASK_BYTES: usize = 12;

// The parts of the scratch memory, and the top of the stack of tasks.
let sample: usize = 0;
let keys: usize = 0;
let counters: usize = 0;
let spareValues: usize = 0;
let spareRows: usize = 0;
let tasks: usize = 0;
let taskTop: usize = 0;

function padded(bytes: usize): usize {
  return (bytes + 127) & ~63;
}

function bucketsFor(count: i32): i32 {
  return count > MOST_IN_ONE_ROUND ? COARSE_BUCKETS : (count + 15) & ~15;
}

/** Returns the end of the scratch memory. */
function layOut(scratch: usize, count: i32): usize {
  sample = scratch;
  keys = sample + SAMPLE_BYTES;
  counters = keys + padded(usize(count) << 2);
  spareValues = counters + padded(usize(bucketsFor(min(count, MOST_IN_ONE_ROUND))) << 2);
  spareRows = spareValues + padded(usize(count) << 3);
  taskTop = tasks = spareRows + padded(usize(count) << 2);
  return tasks + padded(usize(count / CROWDED) * TASK_BYTES);
}

/** The scratch memory that either sort needs for up to `count` values. */
export function sortScratchBytes(count: i32): usize {
  return layOut(0, count);
}

function queueCrowdedBuckets(first: i32, buckets: i32, round: i32): void {
  let start = 0;
  for (let group = counters, end = counters + (usize(buckets) << 2); group < end; group += 32) {
    const groupEnd = load<i32>(group, 28);
    if (groupEnd - start > CROWDED) {
      for (let counter = group; counter < group + 32; counter += 4) {
        const count = load<i32>(counter) - start;
        if (count > CROWDED) {
          store<i32>(taskTop, first + start);
          store<i32>(taskTop, count, 4);
          store<i32>(taskTop, round, 8);
          taskTop += TASK_BYTES;
        }
        start += count;
      }
    }
    start = groupEnd;
  }
}

/** One round, into `sorted` from position `first` on. Row numbers come from `spareRows`, unless `rows` is 0. */
function distribute(values: usize, count: i32, sorted: usize, rows: usize, first: i32, round: i32): void {
  const target = sorted + (usize(first) << 3);
  const targetRows = rows + (usize(first) << 2);
  const buckets = bucketsFor(count);
  const keyed =
    count > CROWDED &&
    ((round < SAMPLED_ROUNDS && writeSquashedKeys(values, count, keys, buckets, sample)) ||
      writeRadixKeys(values, count, keys, buckets));
  if (!keyed) {
    memory.copy(target, values, usize(count) << 3);
    if (rows) memory.copy(targetRows, spareRows, usize(count) << 2);
    return;
  }
  countKeys(keys, count, counters, buckets);
  const crowded = countsToStarts(counters, buckets);
  if (rows) scatterWithRows(values, spareRows, keys, count, counters, target, targetRows);
  else scatter(values, keys, count, counters, target);
  if (crowded) queueCrowdedBuckets(first, buckets, round + 1);
}

function isAscending(values: usize, count: i32): bool {
  for (const last = values + (usize(count - 1) << 3); values < last; values += 8) {
    if (load<f64>(values, 8) < load<f64>(values)) return false;
  }
  return true;
}

function distributeFully(values: usize, count: i32, sorted: usize, rows: usize): void {
  distribute(values, count, sorted, rows, 0, 0);
  while (taskTop > tasks) {
    taskTop -= TASK_BYTES;
    const first = load<i32>(taskTop);
    const size = load<i32>(taskTop, 4);
    const bucket = sorted + (usize(first) << 3);
    // Ties are the usual cause of a crowd.
    if (isAscending(bucket, size)) continue;
    memory.copy(spareValues, bucket, usize(size) << 3);
    if (rows) memory.copy(spareRows, rows + (usize(first) << 2), usize(size) << 2);
    distribute(spareValues, size, sorted, rows, first, load<i32>(taskTop, 8));
  }
}

/** Writes `count` finite values to `sorted` in ascending order. `values` is only read, and lies elsewhere. */
export function sortValues(values: usize, count: i32, sorted: usize, scratch: usize): void {
  layOut(scratch, count);
  distributeFully(values, count, sorted, 0);
  sweepNetwork(sorted, count);
  insertStragglers(sorted, count);
}

/** As `sortValues`, and writes to `rows` (i32) where each sorted value came from. Ties keep their order. */
export function sortWithRows(values: usize, count: i32, sorted: usize, rows: usize, scratch: usize): void {
  layOut(scratch, count);
  for (let row = 0; row < count; row++) store<i32>(spareRows + (usize(row) << 2), row);
  distributeFully(values, count, sorted, rows);
  insertWithRows(sorted, rows, count);
}
