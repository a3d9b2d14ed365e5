import { padded, sinkhornKernels } from '../kernels.js';
import { indicesWhere, type Transport } from './costs.js';

const SHARE_OF_SCALE = 0.05;
const MOST_SAMPLED = 256;
/** Costs this many doublings above the median do not count towards the scale. */
const OUTLYING_OCTAVES = 10;
/** Costs this many doublings above the next smaller ones are probably meant to forbid a pairing. */
const GAP_OCTAVES = 20;
const OCTAVES = 2048;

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

/** Rows with mass, spread by the golden ratio so that no period in the data can hide some kind of them. */
function sampleOf(masses: Float64Array): number[] {
  const all = indicesWhere(masses, (mass) => mass > 0);
  if (all.length <= MOST_SAMPLED) return all;
  return Array.from(
    { length: MOST_SAMPLED },
    (_, k) => all[Math.floor(((k * 0.6180339887498949) % 1) * all.length)],
  );
}

/** The weighted mean of the costs' positive excess over `origin`, outliers apart; NaN if there is none. */
function meanExcess({ costs, a, b, ceiling = Infinity }: Transport, origin: number): number {
  const [rows, columns] = [sampleOf(a), sampleOf(b)];
  const masses = new Float64Array(OCTAVES);
  const sums = new Float64Array(OCTAVES);
  sinkhornKernels.borrow((space) => {
    const writeRow = costs.select(rows, columns).open(space);
    const out = space.allocate(8 * padded(columns.length));
    const row = space.f64(out, columns.length);
    rows.forEach((i, sampled) => {
      writeRow(sampled, out);
      for (let k = 0; k < row.length; k++) {
        if (row[k] <= origin || row[k] >= ceiling) continue;
        const octave = octaveOf(row[k] - origin);
        masses[octave] += a[i] * b[columns[k]];
        sums[octave] += a[i] * b[columns[k]] * (row[k] - origin);
      }
    });
  });
  const total = (values: Float64Array, end: number): number =>
    values.subarray(0, end).reduce((s, v) => s + v);
  let above = total(masses, OCTAVES) / 2;
  const end = masses.findIndex((mass) => (above -= mass) <= 0) + OUTLYING_OCTAVES;
  return total(sums, end) / total(masses, end);
}

/** A twentieth of the mean cost, counted from `least`. Where all costs are equal, any epsilon gives the same plan. */
export function defaultEpsilon(transport: Transport, least = 0): number {
  return SHARE_OF_SCALE * (meanExcess(transport, least) || Math.abs(least) || 1);
}
