// Directions come in sets. Those of one set keep apart, each is uniform on the sphere, and the sets are
// independent: so their mean is unbiased, and the spread between sets measures its error.

/** How random directions are drawn. */
export type Sampling = 'spread' | 'monte-carlo';

export const SAMPLINGS: readonly Sampling[] = ['spread', 'monte-carlo'];

/** With fewer sets, their spread is itself too uncertain to report. */
export const FEWEST_SETS = 8;
const SETS_FOR_ANY_SKEW = 32;
/** Up to this many dimensions, a set may have more directions than can be orthogonal. */
const MOST_PACKED_DIMS = 16;
const LARGEST_PACKING = 64;
/** A frame costs its size squared times the dimensions. Past this many, a whole one would outweigh the slicing. */
const MOST_WHOLE_FRAME_DIMS = 256;
const LARGEST_THIN_FRAME = 32;

export interface Layout {
  /** How many directions each set has. */
  readonly sizes: readonly number[];
  /**
   * Where the directions are independent or nearly so, each counts as a replicate, and this is the variance of
   * their mean over that of independent ones. Otherwise each set is a replicate.
   */
  readonly varianceShare?: number;
}

/** The most directions in a set. A count that is a multiple of it begins with those of a smaller such count. */
export function largestSet(dims: number): number {
  if (dims === 1) return 1;
  if (dims === 2) return Infinity;
  if (dims <= MOST_PACKED_DIMS) return LARGEST_PACKING;
  return dims <= MOST_WHOLE_FRAME_DIMS ? dims : LARGEST_THIN_FRAME;
}

/**
 * In a frame of k directions, the part of the cost that is quadratic in the direction loses (k - 1) / (dims - 1)
 * of its variance, and the rest next to none. With k at most dims / 4, half of that is within 8% of either error.
 */
function thinFrames(slices: number, size: number, dims: number): Layout {
  const sizes = Array.from({ length: Math.ceil(slices / size) }, (_, set) =>
    Math.min(size, slices - set * size),
  );
  return { sizes, varianceShare: 1 - (sizes[0] - 1) / (2 * dims) };
}

/** A frame that lacks a direction or two has a skewed error, which a few sets understate: it is made smaller. */
function countSets(slices: number, dims: number): number {
  const sets = Math.max(FEWEST_SETS, Math.ceil(slices / largestSet(dims)));
  // Where some frames are whole, the others' errors stand out against them.
  if (slices > sets * (dims - 1) || sets >= SETS_FOR_ANY_SKEW) return sets;
  return Math.max(sets, Math.ceil(slices / Math.floor((2 * dims) / 3)));
}

export function layoutOf(sampling: Sampling, slices: number, dims: number): Layout {
  if (sampling === 'monte-carlo' || dims === 1) return { sizes: [slices], varianceShare: 1 };
  if (slices < FEWEST_SETS) return { sizes: [slices] };
  const thin = Math.min(Math.floor(dims / 4), LARGEST_THIN_FRAME);
  if (dims > MOST_WHOLE_FRAME_DIMS || slices <= FEWEST_SETS * thin) return thinFrames(slices, thin, dims);
  const sets = countSets(slices, dims);
  return { sizes: Array.from({ length: sets }, (_, set) => Math.floor((slices + set) / sets)) };
}
