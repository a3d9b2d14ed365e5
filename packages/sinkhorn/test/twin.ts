// Entropic transport as the textbook has it: alternate updates in the log domain, with nothing to speed them up.
import { expect } from 'vitest';

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const normalised = (weights) => weights.map((weight) => weight / sum(weights));
export const uniform = (count) => Array(count).fill(1 / count);
export const transposed = (rows) => rows[0].map((_, j) => rows.map((row) => row[j]));
export const l1Gap = (left, right) => sum(left.map((value, k) => Math.abs(value - right[k])));
export const cloud = (random, rows, dims = 2, shift = 0) =>
  Array.from({ length: rows }, () => Array.from({ length: dims }, () => random.normal() + shift));
export const masses = (random, count) =>
  normalised(Array.from({ length: count }, () => 0.1 + random.uniform()));

const gaps = (u, v) => u.map((value, k) => Math.abs(value - v[k]));
const DISTANCES = {
  euclidean: (u, v) => Math.hypot(...gaps(u, v)),
  manhattan: (u, v) => sum(gaps(u, v)),
  chebyshev: (u, v) => Math.max(...gaps(u, v)),
  cosine: (u, v) =>
    Math.max(0, 1 - sum(u.map((value, k) => value * v[k])) / Math.hypot(...u) / Math.hypot(...v)),
};

export function costsBetween(x, y, { metric = 'euclidean', p = 2 } = {}) {
  return x.map((u) => y.map((v) => DISTANCES[metric](u, v) ** p));
}

function softMinima(costs, weights, potentials, epsilon) {
  return costs.map((row) => {
    const exponents = row.map((cost, j) => Math.log(weights[j]) + (potentials[j] - cost) / epsilon);
    const top = Math.max(...exponents);
    return top === -Infinity ? 0 : -epsilon * (top + Math.log(sum(exponents.map((z) => Math.exp(z - top)))));
  });
}

export function planOf(a, b, costs, { f, g }, epsilon) {
  return costs.map((row, i) =>
    row.map((cost, j) => a[i] * b[j] && a[i] * b[j] * Math.exp((f[i] + g[j] - cost) / epsilon)),
  );
}

export function twin(a, b, costs, epsilon) {
  const turned = transposed(costs);
  let g = b.map(() => 0);
  for (let sweep = 0; sweep < 20_000; sweep++) {
    const f = softMinima(costs, b, g, epsilon);
    const plan = planOf(a, b, costs, { f, g }, epsilon);
    g = softMinima(turned, a, f, epsilon);
    if (!(l1Gap(transposed(plan).map(sum), b) < 1e-11 * sum(b))) continue;
    const total = (price) =>
      sum(plan.flatMap((row, i) => row.map((mass, j) => mass && mass * price(mass, i, j))));
    const cost = total((_, i, j) => costs[i][j]);
    return { plan, cost, objective: cost + epsilon * total((mass, i, j) => Math.log(mass / a[i] / b[j])) };
  }
  throw new Error('the twin did not converge');
}

export function expectLike(result, { plan, cost, objective }) {
  expect(result.status).toBe('converged');
  expect(result.cost).toBeCloseTo(cost, 7);
  expect(result.objective).toBeCloseTo(objective, 7);
  expect(l1Gap(result.plan.toDense().flat(), plan.flat())).toBeLessThan(1e-7);
}

export function marginalGap(plan, a, b) {
  return l1Gap(plan.map(sum), a) + l1Gap(transposed(plan).map(sum), b);
}
