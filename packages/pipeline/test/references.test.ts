import fc from 'fast-check';
import { of, Subject, tap } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { against, chooseFeatures, estimates, subsample, windows } from '../src/index.js';
import {
  categories,
  collect,
  frameOf,
  listener,
  numbers,
  range,
  times,
  trackReplay,
  valuesOf,
} from './support.js';

const between = (start, end) => range(end - start).map((i) => start + i);
const summary = ({ rows, reference }) => [rows[0], [...reference.data]];
const span = fc.integer({ min: 1, max: 9 });

describe('a fixed reference with keys', () => {
  const reference = frameOf(
    numbers('v', [0, 2, 10, 30]),
    numbers('w', [1, 1, NaN, NaN]),
    categories('k', [...'aabb']),
  );
  const stream = of(
    frameOf(numbers('v', [3, 40, 10.5, 5]), numbers('w', [1, 1, 1, 1]), categories('k', [...'abza'])),
  );
  const compared = (hooks) =>
    stream.pipe(
      windows({ size: 1, by: 'k' }),
      against(reference, { scale: 'standard', missing: 'fill', ...hooks }),
    );

  it('scales each key by its own rows, and says what it lacks', async () => {
    const { heard, hooks } = listener();
    const results = await collect(compared(hooks));
    expect(results.map(({ samples }) => [...samples.data].map((v) => +v.toFixed(9) + 0))).toEqual([
      [2, 0],
      [2],
      [0, 0],
      [4, 0],
    ]);
    expect(results[3].frames.reference).toBe(results[0].frames.reference);
    expect(results[1].frames.window).toEqual(frameOf(numbers('v', [40])));
    expect(heard.codes).toEqual(['column-left-out', 'key-not-in-reference']);
  });

  it('keeps an estimator for each key, also behind a subsample', async () => {
    const log = [];
    const results = await collect(
      compared().pipe(estimates({ replay: subsample({ rows: 1 }, trackReplay(log)) })),
    );
    expect(results.map(({ key, estimates }) => key + estimates.replay.key)).toEqual(['aa', 'bb', 'zz', 'aa']);
    expect(log).toEqual(['start', 'start', 'start', 'close', 'close', 'close']);
  });
});

describe('a moving reference', () => {
  it('rolls over the windowed rows just before, once for each window length', async () => {
    await fc.assert(
      fc.asyncProperty(span, span, span, async (size, hop, rolling) => {
        const { heard, hooks } = listener();
        const results = await collect(
          of(range(60)).pipe(windows({ size, hop }), against({ rolling }, hooks)),
        );
        const starts = range(61 - size).filter((start) => start % hop === 0);
        let [renewed, past] = [-Infinity, undefined];
        const expected = starts.flatMap((start) => {
          const before = range(start).filter((row) => row % hop < size);
          if (before.length >= rolling && start >= renewed + size)
            [renewed, past] = [start, before.slice(-rolling)];
          return past ? [[start, past]] : [];
        });
        expect(results.map(summary)).toEqual(expected);
        expect(new Set(results.map(({ reference }) => reference)).size).toBe(
          new Set(expected.map((pair) => pair[1])).size,
        );
        expect(heard).toMatchObject({
          codes: ['no-reference-yet'],
          counts: { unreferenced: starts.length - expected.length },
        });
      }),
      { seed: 5, numRuns: 60 },
    );
  });

  const ts = range(80).filter((t) => t < 30 || t >= 45);
  const timed = of(frameOf(numbers('v', ts), times('t', ts)));

  it('takes the same period earlier, and leaves out a window where that is empty', async () => {
    await fc.assert(
      fc.asyncProperty(span, span, span, async (size, hop, hops) => {
        const earlier = hop * (Math.ceil(size / hop) + hops - 1);
        const cut = timed.pipe(windows({ size: `${size}ms`, hop: `${hop}ms`, time: 't' }));
        const results = await collect(cut.pipe(against({ earlier: `${earlier}ms` })));
        const expected = (await collect(cut))
          .map(({ time }) => [time, ts.filter((t) => t >= time[0] - earlier && t < time[1] - earlier)])
          .filter(([, past]) => past.length > 0);
        expect(results.map(({ time, frames }) => [time, valuesOf(frames.reference)])).toEqual(expected);
      }),
      { seed: 6, numRuns: 40 },
    );
  });

  it('rolls over a duration, starts from an initial frame and outlasts a pause', async () => {
    const initial = frameOf(numbers('v', [-1]));
    const results = await collect(
      timed.pipe(windows({ size: '5ms', time: 't' }), against({ rolling: '10ms', initial })),
    );
    expect(results.slice(1, 9).map(({ reference }) => [...reference.data])).toEqual([
      [-1],
      between(0, 10),
      between(5, 15),
      between(10, 20),
      between(15, 25),
      between(15, 25),
      between(45, 50),
      between(45, 55),
    ]);
  });

  it.each([
    [{ earlier: 2 }, /do not overlap/],
    [{ rolling: '1h' }, /no time column/],
  ])('refuses %j', async (moving, message) => {
    await expect(collect(of(range(9)).pipe(windows({ size: 3 }), against(moving)))).rejects.toThrow(message);
  });
});

describe('re-baselining', () => {
  async function askedAtRow8(request, reference = [-1, -2, -3, -4, -5]) {
    const rebaseline = new Subject();
    const results = await collect(
      of(range(30)).pipe(
        windows({ size: 4, hop: 2 }),
        against(reference, { rebaseline }),
        tap(({ rows }) => rows[0] === 8 && rebaseline.next(request)),
      ),
    );
    return results.filter(({ baseline }) => baseline === 1).map(summary);
  }

  it.each([
    [{ reference: [7, 8] }, [10, [7, 8]]],
    [{}, [18, between(12, 17)]],
    [{ from: 9, rows: 3 }, [12, between(9, 12)]],
    [{ from: 0 }, [14, between(8, 13)]],
  ])('follows %j', async (request, first) => {
    const after = await askedAtRow8(request);
    expect(after[0]).toEqual(first);
    expect(after.at(-1)).toEqual([26, first[1]]);
  });

  it('makes a rolling reference forget, and then roll on', async () => {
    const after = await askedAtRow8({}, { rolling: 6 });
    expect([after[0], after.at(-1)]).toEqual([
      [18, between(12, 18)],
      [26, between(20, 26)],
    ]);
  });

  it('touches only the key that was named', async () => {
    const stream = frameOf(numbers('v', range(4)), categories('k', [...'abab']));
    const rebaseline = of({ key: 'b', rows: 1 });
    const results = await collect(
      of(stream).pipe(windows({ size: 1, by: 'k' }), against(stream, { rebaseline })),
    );
    expect(results.map(({ key, baseline, reference }) => [key, baseline, reference.data.join()])).toEqual([
      ['a', undefined, '0,2'],
      ['a', undefined, '0,2'],
      ['b', 1, '1'],
    ]);
  });

  it('fails on a bad request', async () => {
    await expect(askedAtRow8({ rows: 0 })).rejects.toThrow(/rows is 0/);
  });
});

describe('row ids', () => {
  const namesKept = (column, options?) => {
    const other = numbers('other', range((column.values ?? column.codes).length).map(Math.sin));
    return chooseFeatures(frameOf(column, other), options).columns.map(({ name }) => name);
  };

  it.each([
    numbers(
      'instant',
      range(200).map((i) => i + Math.floor(i / 10)),
    ),
    numbers('user_id', [9, 4, 7, 1]),
    numbers('', range(6)),
    numbers(
      'ts',
      range(99).map((i) => 1.7e12 + 250 * (i >> 1)),
    ),
    categories(
      'request',
      range(99).map((i) => `r${i}`),
    ),
  ])('leave out $name unless it is named', (column) => {
    expect(namesKept(column)).toEqual(['other']);
    expect(namesKept(column, { columns: [column.name] })).toEqual([column.name]);
  });

  it.each([
    numbers('a', between(1, 7)),
    numbers(
      'store_id',
      range(99).map((i) => i % 5),
    ),
    numbers('humid', [9, 4, 7, 1]),
    numbers(
      'price',
      range(99).map((i) => 3 * i),
    ),
    categories('os', ['ios', 'web', 'tv']),
  ])('keep $name', (column) => {
    expect(namesKept(column)).toEqual([column.name, 'other']);
  });

  it('keep the only feature, beside a column to split by', () => {
    const reference = frameOf(numbers('x', range(1000)), numbers('k', Array(1000).fill(1)));
    expect(chooseFeatures(reference, { keep: ['k', 'absent'] })).toEqual(reference);
  });
});
