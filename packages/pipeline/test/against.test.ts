import { filter, map, of, pipe, take } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { against, chooseFeatures, encoder, estimates, windows } from '../src/index.js';
import { categories, collect, frameOf, numbers, range, trackReplay } from './support.js';

describe('encoder', () => {
  const standard = (values) => {
    const reference = frameOf(numbers('a', values));
    return encoder(reference, { scale: 'standard' });
  };

  it.each([
    [0, 1],
    [1.7e9, 1],
    [0, 1e-200],
    [0, 1e200],
  ])('standardises around %d in units of %d', (offset, unit) => {
    const encode = standard([2, 4, 4, 4, 5, 5, 7, 9].map((value) => offset + value * unit));
    const { data } = encode(frameOf(numbers('a', [offset + 5 * unit, offset + 11 * unit])));
    expect(data[0]).toBeCloseTo(0, 12);
    expect(data[1]).toBeCloseTo(3, 12);
  });

  it('only centres a constant column', () => {
    const { data } = standard(Array(30).fill(0.1))(frameOf(numbers('a', [0.1, 3.1])));
    expect([...data]).toEqual([0, 3]);
  });

  it('weighs the reference as repeated rows', () => {
    const weighted = encoder(frameOf(numbers('a', [1, 5, 99])), { scale: 'standard', weights: [3, 1, 0] });
    const probe = frameOf(numbers('a', [7]));
    expect(weighted(probe).data[0]).toBeCloseTo(standard([1, 1, 1, 5])(probe).data[0], 12);
  });

  it('encodes categories by label, with one coordinate for all new ones', () => {
    const encode = encoder(frameOf(categories('c', ['web', 'ios', 'web'])), { missing: 'fill' });
    const { data } = encode(frameOf(categories('c', ['android', 'ios', 'web', null])));
    expect([...data]).toEqual([0, 0, 1, 0, 1, 0, 1, 0, 0, 0, 0, 0]);
  });

  it('bounds the coordinates of a column with many categories', () => {
    const reference = frameOf(categories('c', range(500).map(String)));
    expect(encoder(reference)(reference).dims).toBe(33);
  });

  it('refuses a missing value by name, or fills in the mean', () => {
    const reference = frameOf(numbers('a', [1, 3]));
    const gappy = frameOf(numbers('a', [0, NaN, Infinity]));
    expect(() => encoder(reference)(gappy, 'b.csv')).toThrow(/"a" of b.csv .* row 1/);
    expect([...encoder(reference, { missing: 'fill' })(gappy).data]).toEqual([0, 2, 2]);
  });

  it('refuses an absent column and one of another kind', () => {
    const encode = encoder(frameOf(numbers('a', [1, 3])));
    expect(() => encode(frameOf(numbers('b', [1])))).toThrow(/no column "a"/);
    expect(() => encode(frameOf(categories('a', ['x'])))).toThrow(/holds categories; expected numbers/);
  });
});

describe('chooseFeatures', () => {
  const reference = frameOf(numbers('a', [NaN]), numbers('b', [1]), { ...numbers('t', [0]), kind: 'time' });

  it('names what it leaves out', () => {
    const notices = [];
    const { columns } = chooseFeatures(reference, { onNotice: ({ message }) => notices.push(message) });
    expect(columns.map(({ name }) => name)).toEqual(['b']);
    expect(notices).toEqual([expect.stringContaining('"a"'), expect.stringContaining('"t"')]);
  });

  it.each([{ columns: ['z'] }, { exclude: ['z'] }, { columns: ['a'] }, { exclude: ['b'] }])(
    'refuses %j',
    (options) => {
      expect(() => chooseFeatures(reference, options)).toThrow(
        expect.objectContaining({ name: 'MongeflowError' }),
      );
    },
  );
});

describe('against and estimates', () => {
  const sliding = of(range(30)).pipe(windows({ size: 5, hop: 2 }));
  const doubled = ({ rows }) => range(5).map((i) => 2 * (rows[0] + i) - 1);

  it('tells estimators which rows entered and left, also when windows are skipped', async () => {
    const results = await collect(
      sliding.pipe(
        filter(({ rows }) => ![4, 10, 12, 14].includes(rows[0])),
        against([0, 1], { scale: 'standard' }),
        trackReplay(),
      ),
    );
    expect(results.map(({ entered }) => entered).slice(0, 6)).toEqual([5, 2, 4, 2, 5, 2]);
    expect(results.map(({ held }) => held)).toEqual(results.map(doubled));
  });

  it('treats a window that was rebuilt as wholly new', async () => {
    const rebuild = (window) => ({
      ...window,
      samples: { ...window.samples, data: window.samples.data.toReversed() },
    });
    const results = await collect(sliding.pipe(map(rebuild), against([0]), trackReplay()));
    expect(results[1]).toMatchObject({ entered: 5, held: [6, 5, 4, 3, 2] });
  });

  it('copies the reference', async () => {
    const reference = Float64Array.of(1, 2);
    const stream = sliding.pipe(against(reference));
    reference.fill(9);
    expect([...(await collect(stream))[0].reference.data]).toEqual([1, 2]);
  });

  it('gathers results by name, and closes estimators on unsubscription', async () => {
    const log = [];
    const entered = pipe(
      trackReplay(log),
      map((result) => result.entered),
    );
    const results = await collect(sliding.pipe(against([0]), estimates({ entered }), take(2)));
    expect(results).toEqual([
      { rows: [0, 5], estimates: { entered: 5 } },
      { rows: [2, 7], estimates: { entered: 2 } },
    ]);
    expect(log).toEqual(['start', 'close']);
  });

  it.each([
    [sliding.pipe(against([[0, 1]])), /reference has 2 columns and the stream has 1/],
    [sliding.pipe(against(frameOf(numbers('a', [1])))), /both of one kind/],
    [of([1]).pipe(against([0])), /expected windows\(\) before it/],
    [sliding.pipe(estimates({ replay: trackReplay() })), /expected windows\(\) and against\(\)/],
    [sliding.pipe(against([0]), estimates({ silent: filter(() => false) })), /gave 0 results/],
  ])('refuses a wrong pipeline %#', async (stream, message) => {
    await expect(collect(stream)).rejects.toThrow(message);
  });
});
