// A sorted or grouped file looks like a stream with a very long memory, though its order says nothing of time. Rows
// that run through the same order, or are shuffled, are a whole sample like it, and are judged without that memory.
import type { CategoryColumn, Column, EmbeddingColumn, Frame, NumberColumn } from '@mongeflow/base';
import { momentsOf } from '../null/deviate.js';
import { asLabels, holdsCodes } from '../signals/codes.js';
import { type Feature, type Lanes, type NumericFeature, ownLaneCount } from '../signals/features.js';
import { clip } from '../signals/signal.js';
import { finiteValues, withoutStrays } from '../signals/statistics.js';
import { inflationOf } from './laws.js';
import { byGroup, type Cuts, findSteps, isMonotone, isWhiteWithin, meansOf } from './steps.js';
import type { Test } from './test.js';

const COURSE_BLOCKS = 24;
export const LEAST_ROWS = 2 * COURSE_BLOCKS;
const LEAST_ROWS_PER_KEY = 5;
/** So many coordinates with the most memory are searched for steps, and so many of an embedding's for what is left. */
const MOST_SEARCHED = 8;
/** In standard deviations. */
const VALUE_LIMIT = 8;
/** In scores. Steps may also be those of a stream that switches between levels, and has not yet shown them all. */
const LEVEL_MARGIN = 0.6;

/** A coordinate that shows the reference's order. */
export interface Guide {
  /** `sample`: sorted, with sparse tails. `rising`: sorted as evenly as a counter or a clock might be. */
  readonly kind: 'key' | 'steps' | 'sample' | 'rising';
  readonly place: number;
  readonly dim: number;
  /** For a key, where the middle of each label's rows lies, from 0 to 1. */
  readonly middles?: ReadonlyMap<string, number>;
  /** The mean of each of some equal blocks of rows. */
  readonly course: readonly number[];
  readonly variance: number;
}

export interface Order {
  readonly guides: readonly Guide[];
  /** The places of the features that have no memory but the order. */
  readonly explained: readonly number[];
}

interface Found extends Omit<Guide, 'course' | 'variance'> {
  readonly cuts: Cuts;
  /** Whether no trend or walk could have made these values, so that they have no reason to go further. */
  readonly isBounded?: boolean;
}

export const blocksOf = (rows: number): Cuts =>
  Array.from({ length: COURSE_BLOCKS + 1 }, (_, k) => Math.floor((k * rows) / COURSE_BLOCKS));

export const varianceOf = (values: Float64Array): number => momentsOf(finiteValues(values)).deviation ** 2;

/** The values are limited around their own median, so that a shift of any size keeps their course. */
export function valuesOf(
  { dim, middles }: Pick<Guide, 'dim' | 'middles'>,
  feature: Feature,
  column: Column,
): Float64Array {
  if (middles) {
    const { codes, labels } = asLabels(column);
    return Float64Array.from(codes, (code) => middles.get(labels[code]) ?? NaN);
  }
  const { centre, unit } = (feature as NumericFeature).coordinates[dim];
  const { values: cells, dims = 1 } = column as EmbeddingColumn;
  const values = new Float64Array(cells.length / dims).map(
    (_, row) => (cells[row * dims + dim] - centre) / unit,
  );
  const spaced = blocksOf(values.length).map((row) => values[row]);
  const some = spaced.filter(Number.isFinite).sort((a, b) => a - b);
  const median = some[some.length >> 1] ?? 0;
  return values.map((value) => median + clip(value - median, VALUE_LIMIT));
}

/** A column in which each label has one run of rows. */
function asKey({ codes, labels }: CategoryColumn, place: number): Found | undefined {
  const starts = new Map<number, number>();
  for (let row = 0, last = -1; row < codes.length; row++) {
    if (codes[row] < 0 || codes[row] === last) continue;
    last = codes[row];
    if (starts.has(last)) return undefined;
    starts.set(last, starts.size === 0 ? 0 : row);
  }
  const cuts = [...starts.values(), codes.length];
  const largest = byGroup(cuts, (start, end) => end - start).reduce((a, b) => Math.max(a, b));
  if (starts.size * LEAST_ROWS_PER_KEY > codes.length || codes.length - largest < 10) return undefined;
  const middles = [...starts.keys()].map(
    (code, k) => [labels[code], (cuts[k] + cuts[k + 1]) / 2 / codes.length] as const,
  );
  return { kind: 'key', place, dim: 0, middles: new Map(middles), cuts };
}

function hasSparseTails(sorted: Float64Array): boolean {
  const [last, tail] = [sorted.length - 1, Math.ceil(sorted.length / 20)];
  return sorted[last - tail] - sorted[tail] < 0.72 * (sorted[last] - sorted[0]);
}

function asSorted(feature: Feature, column: Column, place: number): Found | undefined {
  if (feature.kind === 'category') return asKey(column as CategoryColumn, place);
  const [{ sorted }, { values }] = [feature, column as NumberColumn];
  if (!sorted || feature.coordinates[0].unit === 0) return undefined;
  const key = holdsCodes(sorted) ? asKey(asLabels(column), place) : undefined;
  if (sorted.length < LEAST_ROWS || !isMonotone(values)) return key;
  const isSample = (key?.middles?.size ?? Infinity) > 4 && hasSparseTails(withoutStrays(sorted));
  const cuts = blocksOf(values.length);
  return isSample
    ? { kind: 'sample', place, dim: 0, cuts, isBounded: true }
    : (key ?? { kind: 'rising', place, dim: 0, cuts });
}

/** A test that the level is no further out than in any part of the reference, which holds for any stretch of a file. */
function withinLevels(level: Test, { kind, cuts }: Found, lane: Float32Array): Test {
  const scores = Float64Array.from(lane);
  const { family, features, signal, part, moments } = level;
  const ends = byGroup(cuts, (start, end) => {
    const group = finiteValues(scores.subarray(start, end));
    if (kind === 'sample') return [group[0], group[group.length - 1]];
    return [-LEVEL_MARGIN, LEVEL_MARGIN].map((margin) => momentsOf(group).mean + margin);
  });
  const gaps = ends
    .flat()
    .filter(Number.isFinite)
    .map((end) => end - moments.mean);
  return { family, features, signal, part, moments, leeway: [-Math.min(...gaps), Math.max(...gaps)] };
}

/** The reference's order, if it has one, and the tests that it adds. */
export function findOrder(
  { rows, columns }: Frame,
  features: readonly Feature[],
  tests: readonly Test[],
  lanes: Lanes,
): { order?: Order; tests: Test[] } {
  if (rows < LEAST_ROWS || !tests.some(({ dependence }) => dependence)) return { tests: [] };
  const sorted = features.flatMap((feature, place) => asSorted(feature, columns[place], place) ?? []);
  const levels = tests.filter(({ family, dependence }) => family === 'location' && dependence);
  const laneOf = ({ signal }: Test): number => (signal as { lane: number }).lane;
  const slowness = ({ dependence }: Test): number => Math.max(...(dependence?.memory.energies ?? []));
  const stepped = levels
    .filter((level) => !sorted.some(({ place }) => place === level.features[0]))
    .sort((a, b) => slowness(b) - slowness(a))
    .slice(0, MOST_SEARCHED)
    .filter((level) => inflationOf(level, rows) > rows / 200)
    .flatMap((level): Found[] => {
      const [place] = level.features;
      const dim = laneOf(level) - features[place].lane;
      const steps = findSteps(valuesOf({ dim }, features[place], columns[place]));
      return steps ? [{ kind: 'steps', place, dim, cuts: steps.cuts, isBounded: steps.areCertain }] : [];
    });
  const found = [...sorted, ...stepped];
  if (found.length === 0) return { tests: [] };

  const cuts = [...new Set(found.flatMap((guide) => guide.cuts))].sort((a, b) => a - b);
  function isExplained(place: number): boolean {
    // Sorting by a measurement leaves nothing of the order in time.
    if (found.some((guide) => guide.kind === 'sample' || guide.place === place)) return true;
    const { lane, kind } = features[place];
    const own = lanes.slice(
      lane,
      lane + Math.min(kind === 'category' ? 1 : ownLaneCount(features[place]), MOST_SEARCHED),
    );
    return own.every((scores) => {
      const values = Float64Array.from(scores);
      const isSortedWithin = ({ kind, cuts }: Found): boolean =>
        kind === 'key' &&
        byGroup(cuts, (start, end) => isMonotone(values.subarray(start, end))).every(Boolean);
      return isWhiteWithin(values, cuts) || (!isMonotone(values) && found.some(isSortedWithin));
    });
  }
  const guides = found.map(({ kind, place, dim, middles }) => {
    const values = valuesOf({ dim, middles }, features[place], columns[place]);
    const variance = varianceOf(values);
    return { kind, place, dim, middles, course: meansOf(values, blocksOf(rows)), variance };
  });
  const bounds = found.flatMap((guide) => {
    const lane = features[guide.place].lane + guide.dim;
    const level = levels.find((test) => laneOf(test) === lane);
    return level && guide.isBounded ? [withinLevels(level, guide, lanes[lane])] : [];
  });
  const white = [...features.keys()].filter(isExplained);
  // Beside a column with a memory of its own, a key is more likely an hour or a month, whose shares vary by themselves.
  const isKey = (place: number): boolean =>
    found.some((guide) => guide.kind === 'key' && guide.place === place);
  const explained = white.length === features.length ? white : white.filter((place) => !isKey(place));
  return { order: { guides, explained }, tests: bounds };
}
