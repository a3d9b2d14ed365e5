import { expect, it } from 'vitest';
import { subsampleWeighted } from '../src/subsample-weighted.js';

it('keeps a heavy row with its share, and the mean of the others', () => {
  const x = { rows: 10_001, dims: 1, data: Float64Array.from({ length: 10_001 }, (_, row) => row) };
  // Row 0 holds half of the weight, and the others weigh as much as their numbers.
  const weights = x.data.map((row) => row || 50_005_000);
  const kept = subsampleWeighted(
    { x, y: x, xWeights: weights, yWeights: weights },
    { rows: 2000, pairs: 1e9 },
  );
  expect(kept.sampled).toEqual({ reference: 1001, current: 1001 });
  expect(kept.y).toEqual(kept.x);
  expect(kept.xWeights[kept.x.data.indexOf(0)]).toBe(1000);
  const mean = kept.x.data.reduce((sum, row, i) => sum + row * kept.xWeights[i], 0) / 1000;
  expect(Math.abs(mean - 6667)).toBeLessThan(250);
});
