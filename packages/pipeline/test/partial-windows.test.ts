import fc from 'fast-check';
import { from, of } from 'rxjs';
import { expect, it } from 'vitest';
import { windows } from '../src/index.js';
import { collect, frameOf, listener, numbers, range, rebatch, times, valuesOf } from './support.js';

const span = fc.integer({ min: 1, max: 9 });

it('closes the window that was being filled, if it has a row that no other has', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.nat(30),
      span,
      span,
      span,
      fc.boolean(),
      async (count, size, hop, length, asFrames) => {
        const { heard, hooks } = listener();
        const batches = rebatch(range(count), [length]).map((rows) =>
          asFrames ? frameOf(numbers('v', rows)) : rows,
        );
        const cut = await collect(from(batches).pipe(windows({ size, hop, partial: true, ...hooks })));
        const begun = range(Math.ceil(count / hop)).map((k) => range(count).slice(k * hop, k * hop + size));
        const whole = begun.filter((rows) => rows.length === size);
        const last = begun[whole.length]?.some((row) => !whole.flat().includes(row))
          ? [begun[whole.length]]
          : [];
        expect(
          cut.map(({ frame, samples, rows, partial }) => [
            frame ? valuesOf(frame) : [...samples.data],
            rows,
            partial,
          ]),
        ).toEqual(
          [...whole, ...last].map((rows) => [
            rows,
            [rows[0], rows.at(-1) + 1],
            rows.length < size || undefined,
          ]),
        );
        expect(heard.counts.leftover).toBe(count - new Set([...whole, ...last].flat()).size);
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});

it.each([true, undefined])('marks the unfinished window of a duration, with partial %s', async (partial) => {
  const stream = of(frameOf(numbers('v', [0, 0, 0]), times('t', [1, 12, 23])));
  const cut = await collect(stream.pipe(windows({ size: '10ms', lateness: '8ms', time: 't', partial })));
  expect(cut.map((window) => window.partial)).toEqual([undefined, undefined, partial]);
});
