import { type CircularSlicer, gsw, maxGsw, type PolynomialSlicer } from '@mongeflow/gsw';
import { trackMaxGsw } from '@mongeflow/gsw/rx';
import { gaussians, unitVectors } from '../clouds.js';
import { timePeers, WITHOUT_AVX512 } from '../peers.js';
import type { Suite } from '../suite.js';
import { best, type Timing, versus } from '../timing.js';
import { timeUpdates } from '../updates.js';

interface Workload {
  readonly rows: number;
  readonly dims: number;
  readonly slicer: CircularSlicer | PolynomialSlicer;
  readonly directionLength: number;
}

const WORKLOADS: Workload[] = [
  { rows: 10_000, dims: 32, slicer: { kind: 'circular', radius: 12 }, directionLength: 32 },
  { rows: 10_000, dims: 6, slicer: { kind: 'polynomial', degree: 3 }, directionLength: 56 },
  { rows: 2000, dims: 2, slicer: { kind: 'circular', radius: 3 }, directionLength: 2 },
  { rows: 2000, dims: 2, slicer: { kind: 'polynomial', degree: 3 }, directionLength: 4 },
];
const ENVIRONMENTS = [{}, WITHOUT_AVX512];

/** Searches may end on different peaks, so each ratio of times comes with our value as a share of the rival's. */
function versusSearches(
  ours: Timing,
  rivals: Record<string, Timing>,
  targets: Record<string, number>,
): string {
  const shares = Object.values(rivals).map(({ value }) => `${((100 * ours.value) / value).toFixed(2)}%`);
  const times = versus(ours, rivals, targets, Infinity);
  return shares.length > 0 ? `${times}; value ${shares.join(', ')}` : times;
}

export const generalized: Suite = async function* () {
  for (const { rows, dims, slicer, directionLength } of WORKLOADS) {
    const name = `${slicer.kind}, ${rows.toLocaleString('en')} x ${dims}`;
    const { x, y } = gaussians(rows, rows, dims);
    const inputs = {
      x,
      y,
      kind: slicer.kind,
      size: slicer.kind === 'circular' ? slicer.radius : slicer.degree,
    };

    const directions = unitVectors(128, directionLength);
    const mean = await best(() => gsw(x, y, { slicer, directions }).distance);
    const meanPeers = timePeers('generalized', 'mean', { ...inputs, directions }, ENVIRONMENTS);
    yield [`GSW, ${name}, 128 slices`, versus(mean, meanPeers)];

    const maximum = await best(() => maxGsw(x, y, { slicer }).distance, 15);
    const maximumPeers = timePeers('generalized', 'maximum', inputs, ENVIRONMENTS);
    yield [`max-GSW, ${name}`, versusSearches(maximum, maximumPeers, { NumPy: 2 })];

    const start = directions.data.slice(0, directionLength);
    const ascent = await best(() => maxGsw(x, y, { slicer, start }).distance, 15);
    const ascentPeers = timePeers('generalized', 'ascent', { ...inputs, start }, ENVIRONMENTS);
    yield ['  one climb, both from the same start', versusSearches(ascent, ascentPeers, {})];

    const { warm, cold } = await timeUpdates(
      { referenceRows: rows, dims, size: rows, hop: rows / 100 },
      trackMaxGsw({ slicer }),
      (reference, window) => maxGsw(reference, window, { slicer }).distance,
    );
    yield ['  an update, with 1% of the rows new', versusSearches(warm, { cold }, { cold: 5 })];
  }
};
