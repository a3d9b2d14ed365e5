import { normalCdf, upperQuantile } from '../null/normal.js';
import { signalKernels } from './kernels.js';

const MOST_KNOTS = 41;
const SEARCHED_KNOTS = 64;
/** As in the kernels. */
export const STEPS_PER_UNIT = 256;

export const quantise = (value: number): number => Math.floor(value * STEPS_PER_UNIT + 0.5) / STEPS_PER_UNIT;

/**
 * The monotone transport map from a column of the reference to the standard normal: piecewise linear, and linear
 * beyond the reference's range. On its scores, heavy tails, skew and units no longer matter.
 */
export interface NormalMap {
  readonly values: Float64Array;
  readonly scores: Float64Array;
  /** The slope below each knot, and last the slope above them all. */
  readonly slopes: Float64Array;
}

/** How many of the sorted values lie below `value`, or with `inclusive` at it too. */
function countBelow(sorted: Float64Array, value: number, inclusive: boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value || (inclusive && sorted[middle] === value)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** `sorted` holds the column's finite values, and `deviation` is their standard deviation. */
export function fitNormalMap(sorted: Float64Array, deviation: number): NormalMap {
  const rows = sorted.length;
  const reach = upperQuantile(0.5 / rows);
  const picked = Array.from({ length: MOST_KNOTS }, (_, k) => {
    const rank = Math.floor(rows * normalCdf(reach * ((2 * k) / (MOST_KNOTS - 1) - 1)));
    return sorted[Math.min(rank, rows - 1)];
  });
  const values = Float64Array.from(new Set(picked));
  const scores = values.map((value) => {
    const rank = (countBelow(sorted, value, false) + countBelow(sorted, value, true)) / 2;
    return quantise(upperQuantile(1 - rank / rows));
  });
  const last = values.length - 1;
  const slope = (from: number, to: number): number =>
    Math.min((scores[to] - scores[from]) / (values[to] - values[from]), Number.MAX_VALUE);
  // A heavy tail goes on as gently as it ended. A sharp edge would magnify whatever passes it.
  const outward = (from: number, to: number): number =>
    Math.min(slope(Math.max(from, 0), Math.min(to, last)), 1 / deviation) || Number.MIN_VALUE;
  const slopes = Float64Array.from({ length: last + 2 }, (_, k) => {
    if (k === 0) return outward(0, 6);
    return k > last ? outward(last - 6, last) : slope(k - 1, k);
  });
  return { values, scores, slopes };
}

/** A value outside the reference's range scores outside its scores, and a missing one scores NaN. */
export function toScores({ values, scores, slopes }: NormalMap, raw: Float64Array): Float32Array {
  return signalKernels.borrow((space) => {
    const [knots, out] = [space.allocate(8 * SEARCHED_KNOTS), space.allocate(4 * raw.length)];
    space.f64(knots, SEARCHED_KNOTS).fill(Infinity).set(values);
    const [given, last] = [space.copyIn(raw), values.length - 1];
    space.kernels.toScores(given, raw.length, knots, space.copyIn(scores), space.copyIn(slopes), last, out);
    return space.f32(out, raw.length).slice();
  });
}
