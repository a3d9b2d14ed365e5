import fc from 'fast-check';
import { from, of } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { against, windows } from '../src/index.js';
import {
  categories,
  collect,
  frameOf,
  listener,
  numbers,
  range,
  rebatch,
  times,
  trackReplay,
  valuesOf,
} from './support.js';

const frame = (rows) =>
  frameOf(
    numbers(
      'v',
      rows.map(({ v }) => v),
    ),
    times(
      't',
      rows.map(({ t }) => t),
    ),
    categories(
      'k',
      rows.map(({ k }) => k),
    ),
  );
const timed = (ts) => frameOf(numbers('v', range(ts.length)), times('t', ts));

const streams = fc
  .array(
    fc.tuple(fc.nat(4), fc.constantFrom(0, 0, 0, 1, 3, 9, NaN), fc.constantFrom('a', 'a', 'b', 'c', null)),
    { maxLength: 70, size: 'max' },
  )
  .map((steps) => {
    let clock = -20;
    return steps.map(([step, delay, k], v) => ({ v, k, t: (clock += step) - delay }));
  });
const lengths = fc.array(fc.nat(20), { minLength: 1 });
const span = fc.integer({ min: 1, max: 12 });

/** Tries every window on every row of one key. */
function bruteForce(rows, size, hop, lateness) {
  const latestBefore = (n) =>
    Math.max(
      ...rows
        .slice(0, n)
        .map(({ t }) => t)
        .filter(Number.isFinite),
    );
  const all = range(400).map((i) => (i - 60) * hop);
  const last = all.find((start) => start + size > latestBefore(rows.length));
  const watermarks = rows.map((_, n) => latestBefore(n) - lateness);
  return all
    .filter((start) => start <= last)
    .map((start) => {
      const held = rows
        .map((row, n) => ({ ...row, n }))
        .filter(({ t, n }) => t >= start && t < start + size && watermarks[n] < start + size)
        .sort((a, b) => a.t - b.t);
      return { time: [start, start + size], values: held.map(({ v }) => v), numbers: held.map(({ n }) => n) };
    })
    .filter(({ values }) => values.length > 0);
}

describe('windows of a duration', () => {
  it('match brute force under disorder, keys and any batching', async () => {
    await fc.assert(
      fc.asyncProperty(streams, span, span, fc.nat(6), lengths, async (rows, size, hop, lateness, cuts) => {
        const { heard, hooks } = listener();
        const options = { size: `${size}ms`, hop: `${hop}ms`, lateness: `${lateness}ms`, time: 't', by: 'k' };
        const cut = await collect(
          from(rebatch(rows, cuts).map(frame)).pipe(windows({ ...options, ...hooks })),
        );
        expect(cut).toEqual(await collect(of(frame(rows)).pipe(windows(options))));
        for (const key of ['a', 'b', 'c']) {
          const found = cut
            .filter((window) => window.key === key)
            .map(({ time, frame, cut, rows }) => ({
              time,
              values: valuesOf(frame),
              numbers: [...(cut.rowNumbers ?? range(frame.rows).map((i) => rows[0] + i))],
            }));
          expect(found).toEqual(
            bruteForce(
              rows.filter(({ k }) => k === key),
              size,
              hop,
              lateness,
            ),
          );
        }
        const unused = rows.length - new Set(cut.flatMap(({ frame }) => valuesOf(frame))).size;
        expect(heard.counts).toMatchObject({
          rows: rows.length,
          leftover: unused,
          unkeyed: rows.filter(({ k }) => k === null).length,
          untimed: rows.filter(({ k, t }) => k !== null && Number.isNaN(t)).length,
        });
        if (hop <= size) expect(heard.counts.late).toBe(unused - heard.counts.unkeyed - heard.counts.untimed);
        const replayed = await collect(from(cut).pipe(against(frameOf(numbers('v', [0]))), trackReplay()));
        expect(replayed.map(({ held }) => held)).toEqual(cut.map(({ frame }) => valuesOf(frame)));
      }),
      { seed: 3, numRuns: 50 },
    );
  });

  it('pass over years of empty windows, and stay incremental', async () => {
    const cut = of(timed([0, 1, 2, 1e12])).pipe(windows({ size: '2ms', hop: '1ms', time: 't' }));
    const results = await collect(cut.pipe(against(frameOf(numbers('v', [0]))), trackReplay()));
    expect(results.map(({ time }) => time[0])).toEqual([-1, 0, 1, 2, 1e12 - 1]);
    expect(results.map(({ entered }) => entered)).toEqual([1, 1, 1, 0, 1]);
  });

  it('say so when a stream runs backwards', async () => {
    const { heard, hooks } = listener();
    await collect(of(timed(range(300).reverse())).pipe(windows({ size: '5ms', time: 't', ...hooks })));
    expect(heard.codes).toEqual(['late-rows', 'mostly-late', 'mostly-late']);
  });

  it('read numbers as times only in a given unit', async () => {
    const stream = of(
      frameOf(numbers('v', [1]), numbers('t', [NaN])),
      frameOf(numbers('v', [1]), numbers('t', [7300])),
    );
    await expect(collect(stream.pipe(windows({ size: '1h', time: 't' })))).rejects.toThrow(/time unit/);
    const [{ time }] = await collect(stream.pipe(windows({ size: '1h', time: 't', timeUnit: 's' })));
    expect(time).toEqual([7.2e6, 10.8e6]);
  });

  it('refuse to hold more than maxRows', async () => {
    const stream = of(timed(range(50))).pipe(windows({ size: '1h', time: 't', maxRows: 20 }));
    await expect(collect(stream)).rejects.toThrow(/hold 21 rows at row 20/);
  });

  it.each([
    { size: '1h' },
    { size: '1h', hop: 5, time: 't' },
    { size: 5, lateness: '1m', time: 't' },
    { size: '7d', hop: '1ms', time: 't' },
  ])('refuse %j', (options) => {
    expect(() => windows(options)).toThrow(expect.objectContaining({ code: 'invalid-option' }));
  });
});

describe('windows of rows', () => {
  it('count rows for each key, up to maxKeys, and come in the order completed', async () => {
    await fc.assert(
      fc.asyncProperty(streams, span, span, lengths, async (rows, size, hop, cuts) => {
        const { heard, hooks } = listener();
        const options = { size, hop, by: 'k', maxKeys: 2, ...hooks };
        const cut = await collect(from(rebatch(rows, cuts).map(frame)).pipe(windows(options)));
        const keys = [...new Set(rows.map(({ k }) => k))].filter((k) => k !== null);
        const expected = rows.flatMap(({ k, v }) => {
          const own = rows.filter((row) => row.k === k && row.v <= v).map((row) => row.v);
          const start = own.length - size;
          return keys.slice(0, 2).includes(k) && start >= 0 && start % hop === 0
            ? [[k, start, own.slice(start)]]
            : [];
        });
        expect(cut.map(({ key, rows, frame }) => [key, rows[0], valuesOf(frame)])).toEqual(expected);
        expect(heard.counts).toMatchObject({
          leftover: rows.length - new Set(expected.flatMap((window) => window[2])).size,
          overMaxKeys: rows.filter(({ k }) => k === keys[2]).length,
        });
        expect(heard.codes.includes('too-many-keys')).toBe(keys.length > 2);
      }),
      { seed: 4, numRuns: 60 },
    );
  });

  it('carry their earliest and latest time', async () => {
    const [window] = await collect(of(timed([9, NaN, 4])).pipe(windows({ size: 3, time: 't' })));
    expect(window).toMatchObject({ time: [4, 9], frame: frameOf(numbers('v', [0, 1, 2])) });
  });

  it('split by whole numbers, and by no others', async () => {
    const split = (keys) =>
      collect(of(frameOf(numbers('v', keys), numbers('k', keys))).pipe(windows({ size: 1, by: 'k' })));
    expect((await split([7, -0])).map(({ key }) => key)).toEqual(['7', '0']);
    await expect(split([7, 0.5])).rejects.toThrow(/holds 0.5 at row 1/);
  });
});

describe('a stream whose columns change', () => {
  const a = numbers('a', [1]);
  const changing = of(
    frameOf(a, numbers('b', [5])),
    frameOf(a),
    frameOf(a),
    frameOf(a, categories('b', ['x']), numbers('c', [0])),
    frameOf(a, numbers('b', [7])),
  );

  it('goes on, and names each change', async () => {
    const { heard, hooks } = listener();
    const [{ frame }] = await collect(changing.pipe(windows({ size: 5, ...hooks })));
    expect(valuesOf(frame, 1)).toEqual([5, NaN, NaN, NaN, 7]);
    expect(heard.messages).toEqual(
      [
        /"b" disappears at row 1/,
        /"b" changes from numbers to categories at row 3/,
        /"c" appears at row 3/,
        /"b" is back at row 4/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });

  it('fails where nobody would hear of the loss', async () => {
    await expect(collect(changing.pipe(windows({ size: 5 })))).rejects.toThrow(
      /from row 1 has no column "b"/,
    );
  });

  it.each([1, 2, 3, 6])('lets a column show its type late, in batches of %d', async (length) => {
    const batches = rebatch([null, null, null, null, 'x', 'y'], [length]).map((labels) =>
      frameOf(
        labels.some(Boolean)
          ? categories('c', labels)
          : numbers(
              'c',
              labels.map(() => NaN),
            ),
      ),
    );
    const reference = frameOf(categories('c', ['x']));
    const results = await collect(
      from(batches).pipe(windows({ size: 3, hop: 1 }), against(reference, { missing: 'fill' })),
    );
    expect(results.map(({ samples }) => samples.data.join(''))).toEqual([
      '000000',
      '000000',
      '000010',
      '001001',
    ]);
  });
});
