// The slicers and the quantile formula, straight from their definitions.
export const list = (length, make) => Array.from({ length }, (_, i) => make(i));
export const unit = (vector) => vector.map((value) => value / Math.hypot(...vector));
export const normalRows = (random, rows, dims) => list(rows, () => list(dims, () => random.normal()));
const dot = (a, b) => a.reduce((sum, value, k) => sum + value * b[k], 0);

export function monomialsOf([first, ...rest], degree) {
  if (rest.length === 0) return [first ** degree];
  return list(degree + 1, (left) =>
    monomialsOf(rest, left).map((term) => first ** (degree - left) * term),
  ).flat();
}

export const directionLength = (slicer, dims) =>
  slicer.kind === 'polynomial'
    ? monomialsOf(
        list(dims, () => 1),
        slicer.degree,
      ).length
    : dims;

export function sliceValue(slicer, row, direction) {
  if (slicer.kind === 'custom') return slicer.value(row, direction);
  if (slicer.kind === 'circular')
    return Math.hypot(...row.map((value, k) => value - slicer.radius * direction[k]));
  return dot(slicer.kind === 'linear' ? row : monomialsOf(row, slicer.degree), direction);
}

/** Weights have to be whole numbers, so that masses can be counted exactly. */
export function distanceAlong(
  x,
  y,
  direction,
  { slicer, p = 2, xWeights = x.map(() => 1), yWeights = y.map(() => 1) },
) {
  const total = (weights) => weights.reduce((a, b) => a + b);
  const sorted = (rows, weights, units) =>
    rows
      .map((row, i) => ({ value: sliceValue(slicer, row, direction), mass: weights[i] * units }))
      .sort((a, b) => a.value - b.value);
  const from = sorted(x, xWeights, total(yWeights));
  const to = sorted(y, yWeights, total(xWeights));
  let cost = 0;
  for (let i = 0, j = 0; i < from.length && j < to.length;) {
    const mass = Math.min(from[i].mass, to[j].mass);
    cost += mass * Math.abs(from[i].value - to[j].value) ** p;
    if ((from[i].mass -= mass) === 0) i++;
    if ((to[j].mass -= mass) === 0) j++;
  }
  return (cost / total(xWeights) / total(yWeights)) ** (1 / p);
}

export const SLICERS = [
  { kind: 'linear' },
  { kind: 'circular', radius: 1.5 },
  { kind: 'polynomial', degree: 3 },
  { kind: 'polynomial', degree: 5 },
];

export function smallProblem(random, dims, slicer) {
  const [x, y] = list(2, () => normalRows(random, 2 + random.below(25), dims));
  const weights = (rows) => rows.map((_, i) => (i === 0 ? 1 : random.below(5)));
  const options = { slicer, p: [1, 1.5, 2, 3][random.below(4)] };
  return {
    x,
    y,
    options: random.below(2) ? options : { ...options, xWeights: weights(x), yWeights: weights(y) },
  };
}

/** A custom slicer for three columns, whose direction has a fourth entry for a phase. */
export const WAVE = {
  kind: 'custom',
  directionLength: 4,
  value: (x, t) => Math.sin(dot(x, t) + t[3]),
  pointGradient: (x, t) => x.map((_, k) => t[k] * Math.cos(dot(x, t) + t[3])),
  directionGradient: (x, t) => [...x, 1].map((entry) => entry * Math.cos(dot(x, t) + t[3])),
};
