import { slicedWasserstein } from '@mongeflow/radon-slicing';
import { firstValueFrom, lastValueFrom, take, takeUntil, timer, toArray } from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import { flow } from '../src/index.js';
import { observeFlow } from '../src/rx.js';
import { refusal } from './refusal.js';

const x = [
  [0, 0],
  [1, 2],
];
const y = [
  [4, -2],
  [3, 6],
];

/** The weighted mean of the squared distances from each row to the same row of the target. */
const springs = (points, target, { xWeights }) => ({
  gradient: points.data.map((value, i) => 2 * (value - target.data[i]) * (xWeights?.[i >> 1] ?? 0.5)),
});
const clouds = (steps) => Array.from(steps, ({ points }) => [...points.data]);

describe('flow', () => {
  it('yields the start and each step of descent, with the loss at those points', () => {
    const steps = [...flow(x, y, { loss: springs, optimiser: 'descent', steps: 2 })];
    expect(steps.map(({ step }) => step)).toEqual([0, 1, 2]);
    expect(clouds(steps)).toEqual([
      [0, 0, 1, 2],
      [2, -1, 2, 4],
      [3, -1.5, 2.5, 5],
    ]);
    expect([...steps[2].result.gradient]).toEqual([-1, 0.5, -0.5, -1]);
  });

  it("follows Adam's recurrence", () => {
    const steps = clouds(flow(x, y, { loss: springs, learningRate: 0.5, steps: 20 }));
    let [value, mean, square] = [0, 0, 0];
    for (let step = 1; step <= 20; step++) {
      mean = 0.9 * mean + 0.1 * (value - 4);
      square = 0.999 * square + 0.001 * (value - 4) ** 2;
      value -= (0.5 * mean) / (1 - 0.9 ** step) / Math.sqrt(square / (1 - 0.999 ** step));
      expect(steps[step][0]).toBeCloseTo(value, 6);
    }
  });

  it.each([1e-12, 1, 1e12])('arrives with its defaults in units of %d', (unit) => {
    const [from, to] = [x, y].map((rows) => rows.map((row) => row.map((value) => value * unit)));
    const end = clouds(flow(from, to)).at(-1)!;
    y.flat().forEach((value, i) => expect(Math.abs(end[i] / unit - value)).toBeLessThan(0.1));
  });

  it('moves light rows as fast as heavy ones, and leaves rows without weight', () => {
    const end = (xWeights) =>
      clouds(flow(x, y, { loss: springs, optimiser: 'descent', steps: 1, xWeights }))[1];
    expect(end([1, 3])).toEqual([2, -1, 2, 4]);
    expect(end([0, 3])).toEqual([0, 0, 2, 4]);
  });

  it('stays on a target that it starts on', () => {
    expect(clouds(flow(y, y, { steps: 3 }))[3]).toEqual(y.flat());
  });

  it('gives the loss a fresh seed and the previous result', () => {
    const callsWith = (seed) => {
      const loss = vi.fn(springs);
      return { steps: [...flow(x, y, { loss, steps: 9, seed })], calls: loss.mock.calls };
    };
    const seedsOf = (seed) => callsWith(seed).calls.map((call) => call[2].seed);
    expect(new Set([...seedsOf(0), ...seedsOf(1)]).size).toBe(20);
    expect(seedsOf(1)).toEqual(seedsOf(1));
    const { steps, calls } = callsWith(0);
    calls.forEach((call, step) => expect(call[3]).toBe(steps[step - 1]?.result));
  });

  it('neither changes its inputs nor is changed through them or its steps', () => {
    const [from, to] = [x, y].map((rows) => ({ data: Float64Array.from(rows.flat()), dims: 2 }));
    const expected = clouds(flow(from, to, { steps: 3 }));
    expect([[...from.data], [...to.data]]).toEqual([x.flat(), y.flat()]);
    const steps = flow(from, to, { steps: 3 });
    from.data.fill(9);
    to.data.fill(9);
    for (const { step, points, result } of steps) {
      expect([...points.data]).toEqual(expected[step]);
      points.data.fill(7);
      result.gradient!.fill(7);
    }
  });

  it('says when it diverges', () => {
    const steps = flow(x, y, { loss: slicedWasserstein, optimiser: 'descent', learningRate: 5 });
    expect(() => [...steps]).toThrow(refusal('out-of-range', /diverged at step \d+: row .* below 5$/));
  });

  it.each([
    [() => undefined, 'invalid-option', /step 0 is undefined; expected 4 numbers/],
    [(a, b) => slicedWasserstein(a, b), 'invalid-option', /passed the loss's options/],
    [() => ({ gradient: new Float64Array(3) }), 'invalid-option', /has 3 values/],
    [() => ({ gradient: Float64Array.of(0, 0, NaN, 0) }), 'non-finite', /NaN at row 1, column 0/],
  ])('refuses a loss without a usable gradient (%#)', (loss, code, message) => {
    expect(() => flow(x, y, { loss }).next()).toThrow(refusal(code, message));
  });

  it.each([
    { steps: -1 },
    { steps: 1.5 },
    { learningRate: 0 },
    { optimiser: 'sgd' },
    { loss: 'exact' },
    { rate: 1 },
  ])('refuses %o when it is called', (options) => {
    for (const start of [flow, observeFlow]) {
      expect(() => start(x, y, options)).toThrow(refusal('invalid-option', Object.keys(options)[0]));
    }
  });
});

describe('observeFlow', () => {
  it("emits the iterator's steps to each subscriber", async () => {
    const steps = observeFlow(x, y, { steps: 5 }).pipe(toArray());
    const expected = [...flow(x, y, { steps: 5 })];
    expect(await Promise.all([firstValueFrom(steps), firstValueFrom(steps)])).toEqual([expected, expected]);
  });

  it('takes no step after unsubscription', async () => {
    const loss = vi.fn(springs);
    await lastValueFrom(observeFlow(x, y, { loss }).pipe(take(3)));
    await firstValueFrom(timer(5));
    expect(loss).toHaveBeenCalledTimes(3);
  });

  it('lets a timer end an endless flow', async () => {
    const loss = vi.fn(springs);
    const last = await lastValueFrom(observeFlow(x, y, { loss, steps: Infinity }).pipe(takeUntil(timer(1))));
    await firstValueFrom(timer(5));
    expect(loss).toHaveBeenCalledTimes(last.step + 1);
  });

  it('passes divergence on as an error', async () => {
    const steps = observeFlow(x, y, { loss: springs, optimiser: 'descent', learningRate: 5 });
    await expect(lastValueFrom(steps)).rejects.toEqual(refusal('out-of-range', /diverged/));
  });
});
