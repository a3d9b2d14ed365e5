import { expect, test } from 'vitest';
import { generate, METHODS, score, trainGenerator } from '../src/gans/train.js';

const scoreAfter = (...training: Parameters<typeof trainGenerator>): number =>
  score(generate(trainGenerator(...training), 200));

test.each(METHODS)(
  '%s training at least halves the squared distance to 8 Gaussians',
  { timeout: 60_000 },
  (method) => {
    // A clipped critic is slow to turn, so its generator overshoots at first.
    const steps = method === 'WGAN' ? 1000 : 300;
    expect(scoreAfter(method, steps, 1)).toBeLessThan(scoreAfter(method, 0, 1) - Math.log10(2));
  },
);

test('a seed fixes the generator', () => {
  expect(trainGenerator('WGAN-GP', 3, 1).parameters).toEqual(trainGenerator('WGAN-GP', 3, 1).parameters);
});
