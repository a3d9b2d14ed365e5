import type { Matrix } from '@mongeflow/base';
import { wasserstein } from '@mongeflow/core-lp';
import { type CriticKind, neuralCritic } from '@mongeflow/dual';
import { gaussians, matrix, randomFor } from '../clouds.js';
import type { Suite } from '../suite.js';
import { formatSeconds } from '../timing.js';

const ROWS = 1000;
const SEEDS = [0, 1, 2];
const KINDS: readonly CriticKind[] = ['certified', 'gradient-penalty', 'clipping'];

type Centres = readonly (readonly number[])[];

const ring = (count: number, radius: number, turn = 0): Centres =>
  Array.from({ length: count }, (_, i) => {
    const angle = (2 * Math.PI * (i + turn)) / count;
    return [radius * Math.cos(angle), radius * Math.sin(angle)];
  });

const GRID: Centres = Array.from({ length: 25 }, (_, i) => [(i % 5) - 2, Math.floor(i / 5) - 2]);

function mixture(centres: Centres, deviation: number, label: string): Matrix {
  const random = randomFor(label);
  return matrix(ROWS, 2, (i, k) => centres[i % centres.length][k] + deviation * random.normal());
}

function scattered(count: number, label: string): Matrix {
  const random = randomFor(`centres ${label}`);
  const centres = Array.from({ length: count }, () => [2 * random.normal(), 2 * random.normal()]);
  return mixture(centres, 0.3, label);
}

const PAIRS: Record<string, (seed: number) => Matrix[]> = {
  'random mixtures': (seed) => [scattered(4, `x${seed}`), scattered(6, `y${seed}`)],
  'one Gaussian, 8': (seed) => [mixture([[0, 0]], 1, `x${seed}`), mixture(ring(8, 2), 0.1, `y${seed}`)],
  '8 Gaussians, turned': (seed) => [
    mixture(ring(8, 2), 0.1, `x${seed}`),
    mixture(ring(8, 2, 0.5), 0.1, `y${seed}`),
  ],
  '8 Gaussians, 25': (seed) => [mixture(ring(8, 2), 0.05, `x${seed}`), mixture(GRID, 0.05, `y${seed}`)],
  'one Gaussian, 25': (seed) => [mixture([[0, 0]], 1.4, `x${seed}`), mixture(GRID, 0.05, `y${seed}`)],
  'Gaussians in 16-D': () => Object.values(gaussians(ROWS, ROWS, 16)),
};

/** Each critic's distance as a share of the exact W1, lowest to highest over the seeds, and its mean time. */
export const critics: Suite = async function* () {
  for (const [name, pairAt] of Object.entries(PAIRS)) {
    const pairs = SEEDS.map(pairAt);
    const exact = pairs.map(([x, y]) => wasserstein(x, y, { p: 1 }).distance);
    for (const kind of KINDS) {
      const start = performance.now();
      const shares = pairs.map(([x, y], seed) => neuralCritic(x, y, { kind, seed }).distance / exact[seed]);
      const seconds = (performance.now() - start) / 1000 / SEEDS.length;
      const [least, most] = [Math.min(...shares), Math.max(...shares)];
      if (kind === 'certified' && most > 1)
        throw new Error(`the certified critic gave ${most} times the exact W1`);
      const hasTarget = kind === 'certified' && pairs[0][0].dims === 2;
      const target = hasTarget ? ` (target 85%${least < 0.85 ? ', missed' : ''})` : '';
      const range = [least, most].map((share) => `${(100 * share).toFixed(1)}%`).join(' to ');
      yield [`${name}: ${kind}`, `${range}${target}, ${formatSeconds(seconds)}`];
    }
  }
};
