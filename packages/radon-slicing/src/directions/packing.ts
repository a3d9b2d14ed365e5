import { randomDirections } from './independent.js';

const REPELLING_ROUNDS = 60;
const TIGHTENING_ROUNDS = 40;

/** Each takes up to some milliseconds to find, and the layout asks for under a thousand small ones. */
const known = new Map<string, Float64Array>();

function cosine(points: Float64Array, a: number, b: number, dims: number): number {
  let sum = 0;
  for (let k = 0; k < dims; k++) sum += points[a + k] * points[b + k];
  return sum;
}

/** Moves each point in turn away from the others' lines. `push` goes from their cosine to the strength. */
function pushApart(points: Float64Array, dims: number, push: (cosine: number) => number): void {
  const move = new Float64Array(dims);
  for (let at = 0; at < points.length; at += dims) {
    move.fill(0);
    for (let other = 0; other < points.length; other += dims) {
      if (other === at) continue;
      const along = cosine(points, at, other, dims);
      const strength = push(along);
      for (let k = 0; k < dims; k++) move[k] += strength * (along * points[at + k] - points[other + k]);
    }
    for (let k = 0; k < dims; k++) points[at + k] += move[k];
    const length = Math.sqrt(cosine(points, at, at, dims));
    for (let k = 0; k < dims; k++) points[at + k] /= length;
  }
}

/** A linear slice is the same for t and -t, but a circular one is not: turns each point away from the earlier. */
function balanceSigns(points: Float64Array, dims: number): void {
  for (let at = 0; at < points.length; at += dims) {
    let crowding = 0;
    for (let other = 0; other < at; other += dims) {
      const along = cosine(points, at, other, dims);
      crowding += along + along ** 3;
    }
    if (crowding > 0) for (let k = at; k < at + dims; k++) points[k] = -points[k];
  }
}

/**
 * More than `dims` unit vectors whose lines keep far apart. They are all but a tight frame, over which the mean
 * of a quadratic form is that over the sphere. The result is shared, and must not be changed.
 */
export function packing(count: number, dims: number): Float64Array {
  const key = `${count} in ${dims}`;
  const found = known.get(key);
  if (found) return found;
  const points = randomDirections(count, dims, 0).data;
  const step = dims / count;
  for (let round = 0; round < REPELLING_ROUNDS; round++) {
    pushApart(points, dims, (along) => (0.25 * step * along) / (1 + 0.25 * step - along * along));
  }
  for (let round = 0; round < TIGHTENING_ROUNDS; round++)
    pushApart(points, dims, (along) => 0.5 * step * along);
  balanceSigns(points, dims);
  known.set(key, points);
  return points;
}
