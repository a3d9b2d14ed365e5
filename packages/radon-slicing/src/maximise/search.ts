import type { Status } from '@mongeflow/base';
import type { Random } from '@mongeflow/base/internal';
import { Ascent, type Peak } from './ascent.js';
import type { Landscape } from './landscape.js';
import { searchPlane } from './plane-search.js';
import { race } from './race.js';
import {
  meanDifference,
  promisingAxes,
  randomDirections,
  rowDirections,
  shapeChanges,
  varianceChanges,
} from './starts.js';
import { addScaled, atAngle, axis, toUnit } from './vectors.js';

/** What one search works on. `rough` is `full`, or a sketch of it that is cheaper to explore. */
export interface Terrain {
  readonly full: Landscape;
  readonly rough: Landscape;
  readonly isLinear: boolean;
  readonly random: Random;
  /** The limit of each ascent. */
  readonly mostSteps: number;
}

export interface Summit extends Peak {
  readonly status: Status;
}

/** Up to this, blind starts cover the sphere. */
const FEW_DIMS = 4;
/** Beyond this, a start that knows nothing of the data is nearly at right angles to every peak. */
const MANY_DIMS = 32;
/** A window whose distance has changed by more than this factor is searched from scratch. */
const ABRUPT_CHANGE = 2;
const CLOSE_BEHIND = 0.5;

const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));

/** How many evaluations fit in `millions` of operations, so that effort depends on sizes and never on a clock. */
function affordable({ x, y }: Landscape, millions: number): number {
  const sortingPerRow = 32;
  return Math.round((millions * 1e6) / ((x.rows + y.rows) * (x.dims + sortingPerRow)));
}

const fineTolerance = (full: Landscape): number => clamp(affordable(full, 0.5) ** -2 / 1000, 1e-10, 1e-3);

/** Unit vectors, and under a curved slicer their opposites too, which then slice differently. */
function asStarts({ isLinear }: Terrain, vectors: Float64Array[]): Float64Array[] {
  const units = vectors.flatMap((vector) => toUnit(vector) ?? []);
  return isLinear ? units : units.flatMap((unit) => [unit, unit.map((value) => -value)]);
}

/** A linear slice looks along a row from the centre. A curved one changes fastest where it points at rows. */
function towardsRows({ full: { x, y }, isLinear, random }: Terrain, count: number): Float64Array[] {
  const rows = [x, y].flatMap((cloud) => rowDirections(cloud, count, random));
  return isLinear ? rows : rows.map((row) => addScaled(row, 1, x.centre));
}

/** Evenly spread round the circle in the plane; random elsewhere. */
function blindDirections({ full: { x, y }, random }: Terrain, count: number): Float64Array[] {
  if (x.dims !== 2) return randomDirections(x, y, count, random);
  const offset = random.uniform();
  return Array.from({ length: count }, (_, i) => atAngle(((i + offset) * Math.PI) / count));
}

function finish(ascent: Ascent, tolerance: number): Summit {
  const status = ascent.climb(Infinity, tolerance) ? 'converged' : 'iteration-limit';
  return { direction: ascent.direction, distance: ascent.distance, status };
}

/** In the plane, a linear slicer's local maximum is checked against every other direction. */
function confirm(
  { full, isLinear, mostSteps }: Terrain,
  summit: Summit,
  margin: number,
  splits: number,
): Summit {
  if (!isLinear || full.x.dims !== 2) return summit;
  const best = searchPlane(full, summit, margin, splits);
  return best === summit ? summit : finish(new Ascent(full, best.direction, mostSteps), margin ** 2);
}

function searchLine(terrain: Terrain): Summit {
  const [best] = asStarts(terrain, [axis(1, 0)])
    .map((direction) => ({ direction, distance: terrain.full.distanceAt(direction) }))
    .sort((a, b) => b.distance - a.distance);
  return { ...best, status: 'converged' };
}

/** Searches from scratch. Small samples are the most rugged and the cheapest, so they get the most starts. */
export function searchCold(terrain: Terrain, known: Float64Array[] = []): Summit {
  const { full, isLinear, random, mostSteps } = terrain;
  const { x, y } = full;
  if (x.dims === 1) return searchLine(terrain);
  const rough = affordable(full, 100) >= 200 ? full : terrain.rough;
  const entrants = clamp(affordable(rough, 1.2), 12, 96);
  const tolerance = fineTolerance(full);
  const informed = asStarts(terrain, [
    meanDifference(x, y),
    ...varianceChanges(x, y, { steps: 16, perEnd: 2 }, random),
    ...shapeChanges(x, y, [3, 3, 4, 4, 4, 4], random),
    ...promisingAxes(x, y, x.dims > MANY_DIMS ? 4 : entrants),
    ...towardsRows(terrain, 0),
  ]).concat(known);
  const blind = asStarts(terrain, [
    ...blindDirections(terrain, (x.dims > MANY_DIMS ? 1 : 4) * entrants),
    ...towardsRows(terrain, entrants >> 2),
  ]);
  const rules = { entrants, finalists: 3, stepsPerRound: 3, mostSteps, tolerance, isEven: isLinear };
  let finalists = race(rough, [...informed, ...blind], rules);
  if (rough !== full) {
    // A sketch can miss a faint or a rare difference, so the starts that could find one get a second chance.
    const isNarrow = x.dims <= FEW_DIMS;
    const starts = [...finalists.map(({ direction }) => direction), ...informed, ...(isNarrow ? blind : [])];
    finalists = race(full, starts, { ...rules, entrants: isNarrow ? 8 : 4, finalists: 1 });
  }
  const [best] = finalists.map((ascent) => finish(ascent, tolerance)).sort((a, b) => b.distance - a.distance);
  return confirm(terrain, best, 1e-4, clamp(affordable(full, 400), 128, 8192));
}

/** Climbs from `start` alone. Where the distance is 0 there is no slope to follow, so it searches from scratch. */
export function searchFrom(terrain: Terrain, start: Float64Array): Summit {
  const { full, mostSteps } = terrain;
  if (full.x.dims === 1 && mostSteps > 0) return searchLine(terrain);
  const ascent = new Ascent(full, start, mostSteps);
  return ascent.distance === 0 && mostSteps > 0 ? searchCold(terrain) : finish(ascent, fineTolerance(full));
}

/** Climbs on from the last window's summit, while a few fresh starts watch for a higher peak elsewhere. */
export function searchWarm(terrain: Terrain, previous: Peak): Summit {
  const { full, rough, isLinear, random, mostSteps } = terrain;
  const { x, y } = full;
  if (x.dims === 1) return searchLine(terrain);
  const entrants = clamp(affordable(rough, 0.13), 1, 16);
  const tolerance = clamp(affordable(full, 0.5) ** -2 / 10, 1e-6, 1e-2);
  const probes = asStarts(terrain, [
    meanDifference(x, y),
    ...varianceChanges(rough.x, rough.y, { steps: 6, perEnd: 1 }, random),
    ...shapeChanges(rough.x, rough.y, [3, 4], random),
    ...promisingAxes(x, y, 3),
    ...blindDirections(terrain, 2 * entrants),
    ...towardsRows(terrain, 0),
  ]);
  const rules = { entrants, finalists: 1, stepsPerRound: 3, mostSteps, tolerance, isEven: isLinear };
  const [challenger] = race(rough, probes, rules);
  const rival = rough === full ? challenger : new Ascent(full, challenger.direction, mostSteps);
  const holder = new Ascent(full, previous.direction, mostSteps);
  // The holder is fitted to rows that are mostly still here, so a rival that is not far behind may yet pass it.
  if (rival.distance > CLOSE_BEHIND * holder.distance) rival.climb(2, tolerance);
  if (holder.distance > CLOSE_BEHIND * rival.distance) holder.climb(2, tolerance);
  const summit = finish(rival.distance > holder.distance ? rival : holder, tolerance);
  const [low, high] = [summit.distance, previous.distance].sort((a, b) => a - b);
  if (high > ABRUPT_CHANGE * low) return searchCold(terrain, [summit.direction]);
  return confirm(terrain, summit, 1e-2, clamp(affordable(full, 2), 16, 256));
}
