import { Ascent, type Peak } from './ascent.js';
import { race } from './race.js';
import { searchCold } from './search.js';
import { meanDifference, promisingAxes, shapeChanges, varianceChanges } from './starts.js';
import {
  affordable,
  asStarts,
  blindDirections,
  clamp,
  CLOSE_BEHIND,
  confirm,
  finish,
  isBeside,
  searchLine,
  type Summit,
  type Terrain,
  towardsRows,
  warmTolerance,
} from './terrain.js';

/** A window whose distance has changed by more than this factor is searched from scratch. */
const ABRUPT_CHANGE = 2;

/** The ascent from the last summit, or from the challenger's direction if that leads higher. */
function contest(terrain: Terrain, previous: Peak, challenger: Ascent, tolerance: number): Ascent {
  const { full, rough, mostSteps } = terrain;
  const holder = new Ascent(full, previous.direction, mostSteps);
  if (rough !== full && isBeside(terrain, challenger, holder)) return holder;
  const rival = rough === full ? challenger : new Ascent(full, challenger.direction, mostSteps);
  // The holder is fitted to rows that are mostly still here, so a rival that is not far behind may yet pass it.
  if (rival.distance > CLOSE_BEHIND * holder.distance) rival.climb(2, tolerance);
  if (holder.distance > CLOSE_BEHIND * rival.distance) holder.climb(2, tolerance);
  return rival.distance > holder.distance ? rival : holder;
}

/** Climbs on from the last window's summit, while a few fresh starts watch for a higher peak elsewhere. */
export function searchWarm(terrain: Terrain, previous: Peak): Summit {
  const { full, rough, isLinear, random, mostSteps } = terrain;
  const { x, y } = full;
  if (x.dims === 1) return searchLine(terrain);
  const entrants = clamp(affordable(rough, 0.13), 1, 16);
  const tolerance = warmTolerance(full);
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
  const summit = finish(contest(terrain, previous, challenger, tolerance), tolerance);
  const [low, high] = [summit.distance, previous.distance].sort((a, b) => a - b);
  if (high > ABRUPT_CHANGE * low) return searchCold(terrain, [summit.direction]);
  return confirm(terrain, summit, 1e-2, clamp(affordable(full, 2), 16, 256));
}
