import fc from 'fast-check';
import { concat, from, of, take, throwError } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { windows } from '../src/index.js';
import { categories, collect, frameOf, numbers, range, rebatch } from './support.js';

const shapes = [
  fc.integer({ min: 1, max: 12 }),
  fc.integer({ min: 1, max: 16 }),
  fc.array(fc.nat(20), { minLength: 1 }),
] as const;

function startsOf(rows, size, hop) {
  return range(rows).filter((start) => start % hop === 0 && start + size <= rows);
}

describe('windows', () => {
  it('cuts the same windows from samples however they are batched, and never overwrites one', async () => {
    const rows = range(70).map((i) => [i, -i]);
    await fc.assert(
      fc.asyncProperty(...shapes, async (size, hop, lengths) => {
        const cut = await collect(from(rebatch(rows, lengths)).pipe(windows({ size, hop })));
        expect(cut).toEqual(
          startsOf(70, size, hop).map((start) => ({
            rows: [start, start + size],
            cut: { unit: 'rows', size, hop },
            samples: { rows: size, dims: 2, data: Float64Array.from(rows.slice(start, start + size).flat()) },
          })),
        );
      }),
      { seed: 1 },
    );
  });

  it('cuts the same windows from frames however they are batched', async () => {
    const label = (i) => (i % 7 === 0 ? null : `c${(i * i) % 5}`);
    const frame = (ids) => frameOf(numbers('id', ids), categories('c', ids.map(label)));
    await fc.assert(
      fc.asyncProperty(...shapes, async (size, hop, lengths) => {
        const cut = await collect(from(rebatch(range(70), lengths).map(frame)).pipe(windows({ size, hop })));
        expect(cut).toEqual(await collect(of(frame(range(70))).pipe(windows({ size, hop }))));
        expect(cut.map(({ rows }) => rows[0])).toEqual(startsOf(70, size, hop));
        for (const { frame } of cut) {
          const [{ values }, { codes, labels }] = frame.columns;
          expect([...codes].map((code) => labels[code] ?? null)).toEqual([...values].map(label));
        }
      }),
      { seed: 2, numRuns: 50 },
    );
  });

  it('matches columns by name when their order changes', async () => {
    const frames = of(
      frameOf(numbers('a', [1]), numbers('b', [2])),
      frameOf(numbers('B', [4]), numbers('a', [3])),
    );
    const [{ frame }] = await collect(frames.pipe(windows({ size: 2 })));
    expect(frame).toEqual(frameOf(numbers('a', [1, 3]), numbers('b', [2, 4])));
  });

  it('gives each subscription its own state', async () => {
    const stream = of([1, 2, 3]).pipe(windows({ size: 2 }));
    expect(await collect(stream)).toEqual(await collect(stream));
  });

  it('stops an endless synchronous source on unsubscription', async () => {
    function* endless() {
      for (;;) yield [1];
    }
    expect(await collect(from(endless()).pipe(windows({ size: 2 }), take(3)))).toHaveLength(3);
  });

  it.each([NaN, 'five'])('emits the windows before %j, then names it', (bad) => {
    const seen = [];
    of([1, 2, 3, 4, bad, 6])
      .pipe(windows({ size: 2 }))
      .subscribe({ next: ({ rows }) => seen.push(rows), error: (error) => seen.push(error.message) });
    expect(seen).toEqual([[0, 2], [2, 4], expect.stringContaining('at row 4')]);
  });

  it.each([
    [of([[1, 2]], [[1]]), /1 columns at row 1; expected 2/],
    [of([[1, 2]], [[1, 2], [1]]), /1 columns at row 2; expected 2/],
    [of([1], frameOf(numbers('a', [1]))), /between frames and samples at row 1/],
    [of({ rows: 2, columns: [numbers('a', [1])] }), /column "a".*length 1/],
    [of('text'), /expected an array of rows/],
    [
      concat(
        of([1]),
        throwError(() => new Error('source broke')),
      ),
      /source broke/,
    ],
  ])('refuses bad input %#', async (source, message) => {
    await expect(collect(source.pipe(windows({ size: 5 })))).rejects.toThrow(message);
  });

  it.each([{ size: 0 }, { size: 1.5 }, { size: 2, hop: -1 }, { size: 2, step: 1 }, {}])(
    'refuses %j',
    (options) => {
      expect(() => windows(options)).toThrow(expect.objectContaining({ code: 'invalid-option' }));
    },
  );
});
