import { countBelow } from '@mongeflow/base/internal';
import { padded, sinkhornKernels } from '../kernels.js';
import { indicesWhere, pick, type Transport, uniform } from './costs.js';

const SHARE_OF_SCALE = 0.05;
const MOST_SAMPLED = 256;
/** Costs this many doublings above the median do not count towards the scale. */
const OUTLYING_OCTAVES = 10;
/** Costs this many doublings above the next smaller ones are probably meant to forbid a pairing. */
const GAP_OCTAVES = 20;
/** If this share of the costs is this many doublings above the median, the median is that of near-equal rows. */
const FAR = { share: 0.08, octaves: 24 };
const OCTAVES = 2048;

/** Whether a plan can do without the costs from `bound` up, which may then be meant to forbid their pairings. */
export type CanAvoid = (bound: number) => boolean;

const bits = new DataView(new ArrayBuffer(8));

/** The biased binary exponent: 0 for zero, and 2047 for Infinity. */
function octaveOf(value: number): number {
  bits.setFloat64(0, value);
  return (bits.getUint16(0) >> 4) & (OCTAVES - 1);
}

/** Bounds that part ordinary costs from far greater ones, in rising order. */
export function gapsIn(costs: Float64Array): number[] {
  const isUsed = new Float64Array(OCTAVES);
  for (let k = 0; k < costs.length; k++) if (costs[k] !== 0) isUsed[octaveOf(costs[k])] = 1;
  const used = indicesWhere(isUsed.subarray(0, -1), Boolean);
  return used.filter((octave, k) => used[k + 1] - octave > GAP_OCTAVES).map((octave) => 2 ** (octave - 1022));
}

/**
 * Rows that stand for all, and what each weighs. Of many, they are drawn by mass, and spread by the golden ratio so
 * that no period in the data can hide some kind of them.
 */
function sampleOf(masses: Float64Array): { rows: number[]; weights: Float64Array } {
  const all = indicesWhere(masses, (mass) => mass > 0);
  const weights = pick(masses, all);
  if (all.length <= MOST_SAMPLED) return { rows: all, weights };
  let total = 0;
  const reached = weights.map((mass) => (total += mass));
  const rows = Array.from(
    { length: MOST_SAMPLED },
    (_, k) => all[countBelow(reached, ((k * 0.6180339887498949) % 1) * total)],
  );
  return { rows, weights: uniform(MOST_SAMPLED) };
}

/** The mass, and the mass times the excess, of the sampled costs in each octave of excess over `origin`. */
function excessByOctave(
  { costs, a, b, ceiling = Infinity }: Transport,
  origin: number,
): { masses: Float64Array; sums: Float64Array } {
  const [{ rows, weights: rowWeights }, { rows: columns, weights: columnWeights }] = [a, b].map(sampleOf);
  const masses = new Float64Array(OCTAVES);
  const sums = new Float64Array(OCTAVES);
  sinkhornKernels.borrow((space) => {
    const writeRow = costs.select(rows, columns).open(space);
    const out = space.allocate(8 * padded(columns.length));
    const row = space.f64(out, columns.length);
    rowWeights.forEach((weight, i) => {
      writeRow(i, out);
      for (let k = 0; k < row.length; k++) {
        if (row[k] <= origin || row[k] >= ceiling) continue;
        const octave = octaveOf(row[k] - origin);
        masses[octave] += weight * columnWeights[k];
        sums[octave] += weight * columnWeights[k] * (row[k] - origin);
      }
    });
  });
  return { masses, sums };
}

/**
 * The weighted mean of the costs' positive excess over `origin`; NaN if there is none. It leaves out a few far costs,
 * as those of outliers. Where far costs are many, it leaves out the near ones instead, as it does those of equal rows.
 */
function meanExcess(transport: Transport, origin: number, canAvoid: CanAvoid): number {
  const { masses, sums } = excessByOctave(transport, origin);
  const total = (values: Float64Array, start: number, end?: number): number =>
    values.subarray(start, end).reduce((sum, value) => sum + value, 0);
  for (let start = 0; ;) {
    const all = total(masses, start);
    let above = all / 2;
    const median = masses.findIndex((mass, octave) => octave >= start && (above -= mass) <= 0);
    const [end, far] = [median + OUTLYING_OCTAVES, median + FAR.octaves];
    if (total(masses, far) <= FAR.share * all || canAvoid(origin + 2 ** (far - 1023)))
      return total(sums, start, end) / total(masses, start, end);
    start = end;
  }
}

/** A twentieth of the mean cost, counted from `least`. Where all costs are equal, any epsilon gives the same plan. */
export function defaultEpsilon(transport: Transport, least = 0, canAvoid: CanAvoid = () => false): number {
  return SHARE_OF_SCALE * (meanExcess(transport, least, canAvoid) || Math.abs(least) || 1);
}
