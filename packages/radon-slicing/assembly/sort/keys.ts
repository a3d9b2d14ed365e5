// Bucket numbers for a distribution sort. Invariant: a larger value never gets a smaller key.
// Keys are written four at a time, so up to three values past the end are read and keyed.
import { Lanes } from '../lanes';

export const SAMPLE_BYTES: usize = 512;

/** Puts `size` scattered values in order, by an insertion that has no branch to mispredict. */
function drawSortedSample(values: usize, count: i32, sample: usize, size: i32): void {
  let phase: u32 = 0;
  for (let drawn = 0; drawn < size; drawn++) {
    // Steps of the golden ratio do not fall in with any period that the data has.
    phase += 0x9e3779b9;
    let carried = v128.load64_splat(values + (usize((u64(phase) * u64(count)) >> 32) << 3));
    const end = sample + (usize(drawn) << 3);
    for (let at = sample; at < end; at += 8) {
      const held = v128.load64_splat(at);
      v128.store64_lane(at, f64x2.pmin(held, carried), 0);
      carried = f64x2.pmax(held, carried);
    }
    v128.store64_lane(end, carried, 0);
  }
}

/**
 * Keys by u / (1 + |u|), where u is a value less a sample's median, over the sample's spread. That is close
 * enough to the distribution function of both light and heavy tails, and no outlier can stretch it.
 * Returns false, having written nothing, where the sample has no usable spread.
 */
export function writeSquashedKeys(values: usize, count: i32, keys: usize, buckets: i32, sample: usize): bool {
  const size = count < 200 ? 7 : count < 4000 ? 15 : 55;
  drawSortedSample(values, count, sample, size);
  const trimmed = usize(size >> 3) << 3;
  const last = sample + (usize(size - 1) << 3);
  let spread = load<f64>(last - trimmed) - load<f64>(sample + trimmed);
  if (spread === 0) spread = load<f64>(last) - load<f64>(sample);
  if (!(spread > 1e-300 && spread < Infinity)) return false;

  const median = v128.load64_splat(sample + (usize(size >> 1) << 3));
  const scale = f64x2.splat(1.8 / spread);
  const reach = f32x4.splat(f32((buckets >> 1) - 1));
  const one = f32x4.splat(1);
  const signBit = i32x4.splat(0x80000000);
  // Adding 2^23 leaves a float's whole part in its low bits, which is quicker than a conversion.
  const middle = f32x4.splat(f32((1 << 23) + (buckets >> 1) - 1));
  const lowBits = i32x4.splat((1 << 23) - 1);
  const end = keys + (usize(count) << 2);
  // Were the test at the top, V8 would work out all of the above again on each round.
  do {
    const low = f32x4.demote_f64x2_zero(f64x2.mul(f64x2.sub(v128.load(values), median), scale));
    const high = f32x4.demote_f64x2_zero(f64x2.mul(f64x2.sub(v128.load(values, 16), median), scale));
    const u = Lanes.firsts(low, high);
    const sign = v128.and(u, signBit);
    const offset = f32x4.sub(reach, f32x4.div(reach, f32x4.add(one, v128.xor(u, sign))));
    v128.store(keys, v128.and(f32x4.add(middle, v128.xor(offset, sign)), lowBits));
    keys += 16;
    values += 32;
  } while (keys < end);
  return true;
}

/** A float's bits as an integer of the same order. Adding 0 turns -0 into 0. */
function orderedBits(value: f64): i64 {
  const bits = reinterpret<i64>(value + 0);
  return bits ^ ((bits >> 63) >>> 1);
}

/**
 * Keys by the leading bits in which the values differ. Each round uses up some of the 64 bits, which bounds
 * the work on any input. Returns false, having written nothing, where all values are equal.
 */
export function writeRadixKeys(values: usize, count: i32, keys: usize, buckets: i32): bool {
  const end = values + (usize(count) << 3);
  let least = i64.MAX_VALUE;
  let most = i64.MIN_VALUE;
  for (let at = values; at < end; at += 8) {
    const bits = inline.always(orderedBits(load<f64>(at)));
    least = min(least, bits);
    most = max(most, bits);
  }
  if (least === most) return false;
  const keyBits = i64(31 - clz(buckets));
  const shift = max<i64>(0, 64 - clz(most - least) - keyBits);
  do {
    store<i32>(keys, i32((inline.always(orderedBits(load<f64>(values))) - least) >>> shift));
    keys += 4;
    values += 8;
  } while (values < end);
  return true;
}
