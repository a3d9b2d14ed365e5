import { describe, expect, it } from 'vitest';
import {
  barycentricMap,
  displacementInterpolation,
  earthMoversDistance,
  partialWasserstein,
  wasserstein,
} from '../src/index.js';
import { certify, refusal } from './given-costs.js';
import {
  certified,
  denseProblem,
  expectClose,
  gaussian,
  mapValues,
  METRICS,
  sortedDistance,
} from './oracles.js';

const [x, y] = [gaussian(1, 9, 3), gaussian(2, 7, 3, 0.5)];
const xWeights = x.map((_, i) => i % 4);
const gap = ([a], [b]) => Math.abs(a - b);

describe.each(METRICS)('with the metric %s', (metric) => {
  it.each([
    [wasserstein, { p: 1 }],
    [wasserstein, { p: 2.5, xWeights }],
    [partialWasserstein, { mass: 0.6 }],
    [earthMoversDistance, { xWeights }],
    [earthMoversDistance, { xWeights, yWeights: [1, 1, 1, 1, 2, 3, 3] }],
  ])('%o has the gradient of finite differences', (solve, options) => {
    const { gradient } = solve(x, y, { ...options, metric, gradient: true });
    const costAt = (cell, step) =>
      solve(
        x.map((row, i) => row.map((value, k) => value + (3 * i + k === cell ? step : 0))),
        y,
        { ...options, metric },
      ).cost;
    expect(gradient).toHaveLength(27);
    gradient.forEach((slope, cell) =>
      expect(slope).toBeCloseTo((costAt(cell, 1e-6) - costAt(cell, -1e-6)) / 2e-6, 5),
    );
  });

  it('certifies partial distances', () => {
    const options = { metric, xWeights, p: 3 };
    for (const mass of [0.3, 1])
      certify(denseProblem(x, y, options), partialWasserstein(x, y, { ...options, mass }));
    for (const yWeights of [y.map(() => 1e-25), y.map(() => 12 / 7), y.map(() => 5)]) {
      const { costs } = denseProblem(x, y, { metric, p: 1 });
      const result = certify(
        { a: xWeights, b: yWeights, costs },
        earthMoversDistance(x, y, { metric, xWeights, yWeights }),
      );
      expectClose(result.distance * Math.min(12, 7 * yWeights[0]), result.cost);
    }
  });
});

it('has a gradient of 0 where nothing moves', () => {
  expect(wasserstein(x, x, { p: 1, gradient: true }).gradient).toEqual(new Float64Array(27));
});

it.each([1, 2, 20, 100])('is right at order %d with a metric function, or an outlier left out', (p) => {
  const line = gaussian(3, 80, 1);
  const nudged = line.map(([value], i) => [value + 1e-5 * Math.sin(i)]);
  const expected = sortedDistance(line, nudged, p);
  expectClose(wasserstein(line, nudged, { p, metric: gap }).distance, expected);
  const { distance } = partialWasserstein([...line, [1e12]], [...nudged, [-1e12]], { p, mass: 80 / 81 });
  expectClose(distance, expected * (80 / 81) ** (1 / p));
});

it('lets a metric function be one-way', () => {
  const metric = ([a], [b]) => (b < a ? Infinity : Math.sqrt(b - a));
  expectClose(wasserstein([0, 1], [1, 2], { p: 1, metric }).distance, Math.SQRT2 / 2);
  expect(() => wasserstein([1, 2], [0, 1], { metric })).toThrow(refusal('infeasible', /row 1/));
});

it.each([1, 2, 7])('sorts one column to the answer of the simplex, at order %d', (p) => {
  const twoClusters = (rows) => [...rows, ...mapValues(rows, (value) => value + 1e9)];
  const lines = [twoClusters(gaussian(1, 60, 1)), twoClusters(gaussian(2, 45, 1))];
  const weights = { xWeights: lines[0].map((_, i) => (i % 3) / 10) };
  const planes = lines.map((rows) => rows.map(([value]) => [value, 0]));
  expectClose(
    certified(...lines, { p, ...weights }).distance,
    wasserstein(...planes, { p, ...weights }).distance,
  );
});

it('maps each row to the mean of where it goes, from a sparse or a dense plan', () => {
  const ends = [
    [0, 10, 77],
    [1, 2, 11],
  ];
  const { plan } = wasserstein(...ends, { xWeights: [1, 1, 0], yWeights: [1, 1, 2] });
  for (const given of [plan, { toDense: () => plan.toDense() }]) {
    expect([...barycentricMap(...ends, given).data]).toEqual([1.5, 11, 77]);
  }
});

it.each([0, 0.3, 1])('interpolates along a shortest path, at %d', (t) => {
  const { plan, distance } = wasserstein(x, y);
  const { samples, weights } = displacementInterpolation(x, y, plan, t);
  expect(wasserstein(x, samples, { yWeights: weights }).distance).toBeCloseTo(t * distance, 9);
  expect(wasserstein(samples, y, { xWeights: weights }).distance).toBeCloseTo((1 - t) * distance, 9);
});

it.each([
  ['invalid-cost', /NaN for x row 0 and y row 0/, () => wasserstein(x, y, { metric: () => NaN })],
  ['invalid-option', /a named metric/, () => wasserstein(x, y, { metric: gap, gradient: true })],
  ['out-of-range', /gradient overflows/, () => wasserstein([0], [1e200], { p: 3, gradient: true })],
  ['invalid-option', /no option "p"/, () => earthMoversDistance(x, y, { p: 2 })],
  ['invalid-option', /mass is undefined/, () => partialWasserstein(x, y, {})],
  [
    'too-large',
    /stored costs/,
    () =>
      wasserstein(
        new Float64Array(2e4).map((_, i) => i),
        new Float64Array(2e4).map((_, i) => i),
        { metric: gap },
      ),
  ],
  ['dimension-mismatch', /plan is 9 x 7/, () => barycentricMap(y, x, wasserstein(x, y).plan)],
  ['invalid-input', /plan is an object/, () => barycentricMap(x, y, wasserstein(x, y))],
  ['invalid-option', /t is 2/, () => displacementInterpolation(x, y, wasserstein(x, y).plan, 2)],
])('refuses with %s: %s', (code, message, call) => {
  expect(call).toThrow(refusal(code, message));
});

it.each([1e-200, 1e200])("keeps the earth mover's distance where the work is %d squared", (size) => {
  const weights = { xWeights: [3 * size], yWeights: [2 * size, 8 * size] };
  expect(earthMoversDistance([0], [size, 5 * size], weights).distance / size).toBeCloseTo(7 / 3, 12);
});

it('gives the share of the mass that a metric function strands', () => {
  const metric = ([from], [to]) => (Math.abs(from - to) < 5 ? 1 : Infinity);
  expect(() => wasserstein([0, 10], [0, 1, 2, 10], { metric })).toThrow(
    /a share of 0.25 of the mass.*pairing$/,
  );
});
