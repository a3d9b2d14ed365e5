import { expect, it } from 'vitest';
import { wasserstein } from '../src/index.js';
import { certified, expectClose, gaussian, mapValues, METRICS, sortedDistance } from './oracles.js';

const x = gaussian(1, 120, 2);
const y = gaussian(2, 120, 2, 0.5);
const plain = wasserstein(x, y);
/** A second column sends a problem to the simplex, where one alone is sorted. */
const inPlane = (line) => line.flat().map((value) => [value, 0]);

it.each([1e-300, 1e-20, 1e150, 1e300])('scales with data of size %d', (scale) => {
  const result = wasserstein(...[x, y].map((rows) => mapValues(rows, (value) => value * scale)));
  expectClose(result.distance, plain.distance * scale);
  expect([result.cost, ...result.potentials.f, ...result.potentials.g]).not.toContain(NaN);
});

it.each([1e9, 1e14])('is unmoved by an offset of %d', (offset) => {
  const far = [x, y].map((rows) => mapValues(rows, (value) => value + offset));
  const near = far.map((rows) => mapValues(rows, (value) => value - offset));
  expectClose(wasserstein(...far).distance, wasserstein(...near).distance);
});

it('ignores a huge constant column beside tiny ones', () => {
  const widen = (rows) => rows.map(([a, b]) => [a * 1e-100, 1e300, b * 1e-100]);
  expectClose(wasserstein(widen(x), widen(y)).distance, plain.distance * 1e-100);
});

it.each([1e3, 1e6, 1e12, 1e19, 1e100, 1e250])(
  'resolves small distances beside a shared outlier at %d',
  (far) => {
    expectClose(wasserstein([[far, 0], ...x], [...y, [far, 0]]).cost, (plain.cost * 120) / 121);
  },
);

it.each([1e2, 1e4, 1e8])('certifies an outlier in one sample, and clusters, %d away', (far) => {
  certified([...x, [far, far]], y);
  const twice = (rows) => [...rows, ...mapValues(rows, (value) => value + far)];
  certified(twice(x), twice(y));
});

it('does not carry the rounding error of weights to a far cluster', () => {
  const options = { xWeights: [0.1, 0.2, 0.7], yWeights: [0.3, 0.7] };
  const lines = [
    [0, 2, 1e15],
    [1, 1e15 + 1],
  ];
  for (const sides of [lines, lines.map(inPlane)]) expectClose(wasserstein(...sides, options).distance, 1);
});

it.each([0, 1e-40, 1e-24])('counts a far point of weight %d', (weight) => {
  const xWeights = [120 * weight, ...x.map(() => 1)];
  expectClose(certified([[1e12, 0], ...x], y, { xWeights }).cost, plain.cost + weight * 1e24);
});

it.each([8, 20, 33.3, 100])('is right at order %d', (p) => {
  const line = gaussian(3, 300, 1);
  const nudged = line.map(([value], i) => [value + 1e-4 * Math.sin(i)]);
  for (const other of [gaussian(4, 300, 1), nudged]) {
    for (const place of [(rows) => rows, inPlane]) {
      expectClose(wasserstein(place(line), place(other), { p }).distance, sortedDistance(line, other, p));
    }
  }
});

it.each(METRICS)('gives exactly 0 for the same points in any order: %s', (metric) => {
  const rows = [...x, ...x.slice(0, 9), ...mapValues(x, (value) => value + 1e-11)];
  const xWeights = rows.map((_, i) => 1 / (i + 3));
  for (const p of [1, 2, 40]) {
    for (const weights of [{}, { xWeights, yWeights: xWeights.toReversed() }]) {
      const result = wasserstein(rows, rows.toReversed(), { metric, p, ...weights });
      expect(result).toMatchObject({ distance: 0, cost: 0, status: 'optimal' });
    }
  }
});

it.each([
  ['euclidean', 5],
  ['manhattan', 7],
  ['chebyshev', 4],
])('moves a grid, where ties abound: %s', (metric, length) => {
  const grid = Array.from({ length: 900 }, (_, i) => [i % 30, Math.floor(i / 30)]);
  const moved = grid.map(([a, b]) => [a + 3, b + 4]);
  for (const p of [1, 2]) expectClose(wasserstein(grid, moved, { metric, p }).distance, length);
});
