import type { Matrix } from '@mongeflow/base';
import { Random, readSeed, readWeights } from '@mongeflow/base/internal';
import { pickValues } from './pick-rows.js';
import { rowLimit, type Sampled, type SubsampleOptions } from './subsample.js';

/** Two sets of points, each with a weight for every row. */
export interface WeightedPair {
  readonly x: Matrix;
  readonly y: Matrix;
  readonly xWeights: Float64Array;
  readonly yWeights: Float64Array;
}

/** Systematic resampling of the shuffled rows: each keeps its weight on average, and no heavy one is lost. */
function resample(
  points: Matrix,
  weights: Float64Array,
  draws: number,
  seed?: number,
): [Matrix, Float64Array] {
  if (points.rows <= draws) return [points, weights];
  const random = new Random(readSeed(seed), 'subsample');
  const shares = readWeights(weights, points.rows, 'weights') as Float64Array;
  const hits = new Map<number, number>();
  let reached = random.uniform();
  for (const row of random.choose(points.rows, points.rows)) {
    const before = Math.floor(reached);
    reached += shares[row] * draws;
    if (Math.floor(reached) > before && hits.size < draws) hits.set(row, Math.floor(reached) - before);
  }
  const data = pickValues(points.data, [...hits.keys()], points.dims);
  return [{ data, dims: points.dims, rows: hits.size }, Float64Array.from(hits.values())];
}

/** What `subsample` does to a comparison, for rows with weights. */
export function subsampleWeighted(
  pair: WeightedPair,
  { seed, ...limits }: SubsampleOptions,
): WeightedPair & { readonly sampled?: Sampled } {
  const limit = rowLimit(limits, pair.x, pair.y);
  const [x, xWeights] = resample(pair.x, pair.xWeights, limit, seed);
  const [y, yWeights] = resample(pair.y, pair.yWeights, limit, seed);
  if (x === pair.x && y === pair.y) return pair;
  return { x, y, xWeights, yWeights, sampled: { reference: x.rows, current: y.rows } };
}
