import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { wasserstein } from '@mongeflow/core-lp';
import { expect, it } from 'vitest';
import { LOSSES, runFlow } from '../src/flows/experiment.js';
import { plot } from '../src/plot.js';
import { gaussian, shape, SHAPE_NAMES } from '../src/shapes.js';

// Each loss once, and each target twice.
it.each(LOSSES.map((loss, k) => [loss.name, SHAPE_NAMES[(k + (k >= 5 ? 2 : 0)) % 5], loss] as const))(
  'removes four fifths of the exact cost under the %s loss, towards the %s',
  (_, name, loss) => {
    const { score, target } = runFlow(name, loss, 0, 50);
    expect(10 ** score).toBeLessThan(wasserstein(gaussian(50, 0.25), target).cost / 5);
  },
);

it("ends near the poster's -1.5 on 25 Gaussians under the linear loss", () => {
  expect(Math.abs(runFlow('25 Gaussians', LOSSES[0], 0).score + 1.5)).toBeLessThan(0.3);
});

it.each([
  ['circle', 1],
  ['8 Gaussians', 2],
  ['25 Gaussians', 2],
] as const)('draws the %s with a mean square of %d', (name, square) => {
  expect(shape(name, 1000).data.reduce((sum, value) => sum + value ** 2, 0) / 1000).toBeCloseTo(square, 1);
});

it('plots upwards, leaves out what does not fit, and keeps titles as text', () => {
  const points = { data: Float64Array.of(0, 0, 1, 1, 3, 0), dims: 2 };
  const svg = plot([[{ title: '<b>', extent: 2, layers: [{ points, colour: 'red' }] }]], 100);
  expect(svg).toContain('d="M50 50h0M75 25h0"');
  expect(svg).not.toContain('<b>');
});

it('refuses a bad flag in one line', () => {
  const script = fileURLToPath(new URL('../dist/flows.js', import.meta.url));
  const { status, stderr } = spawnSync(process.execPath, [script, '--seeds', 'few'], { encoding: 'utf8' });
  expect([status, stderr]).toEqual([2, '--seeds is "few"; expected a whole number of at least 1\n']);
});
