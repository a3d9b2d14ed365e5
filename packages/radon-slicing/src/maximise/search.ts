import { Ascent, type Peak } from './ascent.js';
import type { Landscape } from './landscape.js';
import { race } from './race.js';
import { shortlist } from './shortlist.js';
import { meanDifference, promisingAxes, shapeChanges, varianceChanges } from './starts.js';
import {
  affordable,
  asStarts,
  blindDirections,
  clamp,
  CLOSE_BEHIND,
  confirm,
  FEW_DIMS,
  fineTolerance,
  finish,
  isBeside,
  MANY_DIMS,
  searchLine,
  type Summit,
  type Terrain,
  towardsRows,
} from './terrain.js';

/** A sketch's peak is real if its height in the whole samples is the same to within this factor. */
const CLEAR_SHARE = 0.7;

/** Where the samples' moments differ. */
function informedStarts(terrain: Terrain, { x, y }: Landscape, axes: number): Float64Array[] {
  const { full, random } = terrain;
  return asStarts(terrain, [
    meanDifference(full.x, full.y),
    ...varianceChanges(x, y, { steps: 16, perEnd: 2 }, random),
    ...shapeChanges(x, y, [3, 3, 4, 4, 4, 4], random),
    ...promisingAxes(full.x, full.y, x.dims > MANY_DIMS ? 4 : axes),
    ...towardsRows(terrain, 0),
  ]);
}

/**
 * A sketch's peak that stands in the whole samples too is well above the sketch's noise, so the sketch has shown
 * what is common among the rows. That leaves a few far rows, which show in the variance. Returns the starts that
 * are worth a climb, or none if the peak does not stand.
 */
function clearPeaks(terrain: Terrain, finalists: Peak[], known: Float64Array[]): Float64Array[] {
  const { full, random } = terrain;
  const measure = (direction: Float64Array): Peak => ({ direction, distance: full.glanceAt(direction) });
  const leader = measure(finalists[0].direction);
  const share = leader.distance / finalists[0].distance;
  if (!(share > CLEAR_SHARE && share < 1 / CLEAR_SHARE)) return [];
  const rare = asStarts(terrain, [
    ...varianceChanges(full.x, full.y, { steps: 4, perEnd: 1 }, random),
    ...towardsRows(terrain, 0),
  ]);
  const contenders = (directions: Float64Array[], leastShare: number): Peak[] =>
    directions
      .map(measure)
      .filter(
        (rival) => rival.distance > (isBeside(terrain, rival, leader) ? 1 : leastShare) * leader.distance,
      );
  const runnersUp = finalists.slice(1).filter((peak) => !isBeside(terrain, peak, leader));
  return [
    leader,
    ...contenders(
      runnersUp.map(({ direction }) => direction),
      CLEAR_SHARE,
    ),
    ...contenders([...rare, ...known], CLOSE_BEHIND),
  ].map(({ direction }) => direction);
}

/** Searches from scratch. Small samples are the most rugged and the cheapest, so they get the most starts. */
export function searchCold(terrain: Terrain, known: Float64Array[] = []): Summit {
  const { full, isLinear, mostSteps } = terrain;
  const { dims } = full.x;
  if (dims === 1) return searchLine(terrain);
  const rough = affordable(full, 100) >= 200 ? full : terrain.rough;
  const entrants = clamp(affordable(rough, 1.2), 12, 96);
  const tolerance = fineTolerance(full);
  const informed = [...informedStarts(terrain, rough, entrants), ...known];
  const blind = asStarts(terrain, [
    ...blindDirections(terrain, (dims > MANY_DIMS ? 1 : 4) * entrants),
    ...towardsRows(terrain, entrants >> 2),
  ]);
  const rules = { entrants, finalists: 3, stepsPerRound: 3, mostSteps, tolerance, isEven: isLinear };
  let finalists = race(
    rough,
    [...informed, ...(rough === full ? shortlist(terrain, blind, entrants) : blind)],
    rules,
  );
  if (rough !== full) {
    const isNarrow = dims <= FEW_DIMS;
    let starts = isNarrow ? [] : clearPeaks(terrain, finalists, known);
    if (starts.length === 0) {
      // A sketch can miss a faint difference, so the starts that could find one get a second chance.
      starts = [
        ...finalists.map(({ direction }) => direction),
        ...informedStarts(terrain, full, entrants),
        ...known,
        ...(isNarrow ? shortlist(terrain, blind, 8) : []),
      ];
    }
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
