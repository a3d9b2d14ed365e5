import type { Frame, NumberColumn } from '@mongeflow/base';
import { type Random, sliceFrame } from '@mongeflow/base/internal';
import { pickRows } from '@mongeflow/pipeline/internal';
import { describe, expect, it } from 'vitest';
import { testDrift } from '../src/index.js';
import { frameOf, monitor, normal } from './support.js';

function sortedByFirst(frame: Frame): Frame {
  const { values } = frame.columns[0] as NumberColumn;
  return pickRows(
    frame,
    [...values.keys()].sort((a, b) => values[a] - values[b]),
  );
}

const classOf = (row: number) => Math.floor(row / 300) % 3;
/** Three classes in order, with a standard deviation of 1 in all. */
const inClasses = (shift: number) => (random: Random, row: number) =>
  (5 * classOf(row) + random.normal()) / 4.2 + shift;

const FILES: Record<string, (seed: number, shift: number) => Frame> = {
  'three classes': (seed, shift) => frameOf(900, seed, { x: inClasses(shift), y: normal }),
  'three named classes': (seed, shift) =>
    frameOf(900, seed, { x: inClasses(shift), kind: (_, row) => 'abc'[classOf(row)] }),
  'a sorted measurement': (seed, shift) =>
    sortedByFirst(frameOf(900, seed, { x: (r) => r.normal() + shift, y: normal })),
  'a sorted, even measurement': (seed, shift) =>
    sortedByFirst(frameOf(900, seed, { x: (r) => 3.46 * r.uniform() + shift })),
  'twenty keys of uneven sizes'(seed, shift) {
    const keys: number[] = [];
    const key = (random: Random, row: number) => (keys[row] = random.below(20));
    return sortedByFirst(
      frameOf(900, seed, { key, x: (r, row) => keys[row] / 6 + 0.3 * r.normal() + shift }),
    );
  },
};

describe.each(Object.entries(FILES))('%s', (_, file) => {
  it.each([0.5, 3])('drifts when shifted by %d deviations', async (shift) => {
    const cause = { columns: ['x'], kind: 'location', shift: expect.closeTo(shift, 0.5) };
    const { causes, notices } = testDrift(file(0, 0), file(1, shift));
    expect(causes![0]).toMatchObject(cause);
    expect(notices.map(({ code }) => code)).toEqual(['sorted-reference']);
  });

  it('is like a fresh sample that is sorted alike', () => {
    const verdicts = Array.from(
      { length: 20 },
      (_, seed) => testDrift(file(2 * seed, 0), file(2 * seed + 1, 0)).drift,
    );
    expect(verdicts.filter((drift) => drift !== false).length).toBeLessThan(3);
  });
});

it.each([100, 300, 900, 1000])('watches classes in order through windows of %d', async (size) => {
  const openings = async (shift: number) => {
    const [reference, stream] = [
      frameOf(900, 0, { x: inClasses(0) }),
      frameOf(2700, 1, { x: inClasses(shift) }),
    ];
    return (await monitor(reference, stream, { size })).opened.map(({ row }) => row);
  };
  expect([await openings(0), await openings(3)]).toEqual([[], [size]]);
});

it('measures a whole sorted window from its first row', async () => {
  const file = FILES['a sorted measurement'];
  const { opened } = await monitor(file(0, 0), file(1, 1), { size: 900 });
  expect(opened[0]).toMatchObject({ onset: 0, causes: [{ shift: expect.closeTo(1, 0.5) }] });
});

it('judges shuffled rows against a sorted reference', () => {
  const shuffled = (shift: number) =>
    frameOf(900, 1, { x: (r) => inClasses(shift)(r, r.below(900)), y: normal });
  const reference = FILES['three classes'](0, 0);
  expect([0, 0.5].map((shift) => testDrift(reference, shuffled(shift)).drift)).toEqual([false, true]);
});

it.each<[string, (random: Random) => number, number]>([
  ['a walk', normal, 0],
  ['a noisy walk', (r) => 0.1 * r.normal(), 1],
  ['a trend', () => 0.005, 1],
  ['a counter', (r) => r.uniform(), 0],
])('takes %s for no sorted file', (_, step, noise) => {
  const sorted = Array.from({ length: 30 }, (_, seed) => {
    let level = 0;
    const stream = frameOf(1800, seed, { x: (r) => (level += step(r)) + noise * r.normal() });
    const { notices } = testDrift(sliceFrame(stream, 0, 900), sliceFrame(stream, 900, 1800));
    return notices.some(({ code }) => code === 'sorted-reference');
  });
  expect(sorted.filter(Boolean).length).toBeLessThan(2);
});
