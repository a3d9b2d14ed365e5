import type { Terrain } from './terrain.js';

/** How many starts are measured both ways, to learn how far the outline errs. */
const PROBES = 4;
/** The probes understate the worst error, and both a start and its rivals may be misjudged. */
const ERRORS_ALLOWED = 2;

/**
 * The starts that may be among the `count` highest in the whole samples, as judged on their outline. Where the
 * differences are as faint as the outline's own error, that is all of them.
 */
export function shortlist({ full, outline }: Terrain, starts: Float64Array[], count: number): Float64Array[] {
  if (!outline || starts.length <= 2 * count) return starts;
  const outlined = outline();
  const heights = starts.map((direction) => outlined.glanceAt(direction));
  const ranking = [...starts.keys()].sort((a, b) => heights[b] - heights[a]);
  let error = 0;
  for (let probe = 0; probe < PROBES; probe++) {
    const start = ranking[Math.floor((probe * starts.length) / PROBES)];
    error = Math.max(error, Math.abs(full.glanceAt(starts[start]) - heights[start]));
  }
  const least = heights[ranking[count - 1]] - ERRORS_ALLOWED * error;
  return starts.filter((_, start) => heights[start] >= least);
}
