import fc from 'fast-check';
import { from, of } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { against, windows } from '../src/index.js';
import {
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

const [SECOND, HOUR, DAY] = [1000, 3_600_000, 86_400_000];
const START = Date.UTC(2026, 2, 1);
const TO_2099 = Date.UTC(2099, 0, 1) - START;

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
  );

/** A row every ten seconds, by a clock that is `offsetAt(row)` off. */
const clocked = (rows, offsetAt) => range(rows).map((v) => ({ v, t: START + 10 * SECOND * v + offsetAt(v) }));
const during = (first, count, offset) => (row) => (row >= first && row < first + count ? offset : 0);

async function cutOf(rows, options, lengths = [rows.length]) {
  const { heard, hooks } = listener();
  const batches = from(rebatch(rows, lengths).map(frame));
  const cut = await collect(batches.pipe(windows({ time: 't', ...options, ...hooks })));
  const shown = new Set(cut.flatMap(({ frame }) => valuesOf(frame)));
  return { cut, heard, lost: rows.map(({ v }) => v).filter((v) => !shown.has(v)) };
}

const cuts = fc.constantFrom(
  { size: '1m' },
  { size: '10m' },
  { size: '1h' },
  { size: '10m', hop: '2m' },
  { size: '10m', lateness: '3m' },
);
const offsets = fc.constantFrom(HOUR, -HOUR, 0.25 * HOUR, -0.25 * HOUR, DAY, -DAY, 40 * DAY, TO_2099, -START);

describe('a wrong clock', () => {
  it('loses no row with a right time, wherever it is wrong and however the rows are batched', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.tuple(
          fc.oneof(fc.constant(0), fc.integer({ min: 25, max: 700 })),
          fc.constantFrom(1, 2, 30, 360, 1100),
        ),
        fc.oneof(fc.constant(0), fc.integer({ min: 30, max: 500 })),
        offsets,
        cuts,
        fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1 }),
        async ([first, count], after, offset, options, lengths) => {
          const rows = clocked(first + count + after, during(first, count, offset));
          const { cut, heard, lost } = await cutOf(rows, options, lengths);
          expect(lost.filter((v) => v < first || v >= first + count)).toEqual([]);
          expect(heard.counts.leftover).toBe(lost.length);
          expect(heard.counts.late + heard.counts.untimed).toBe(lost.length);
          for (const { time, frame } of cut)
            expect(valuesOf(frame).every((v) => rows[v].t >= time[0] && rows[v].t < time[1])).toBe(true);
          expect(cut).toEqual((await cutOf(rows, options)).cut);
          const replayed = await collect(from(cut).pipe(against(frameOf(numbers('v', [0]))), trackReplay()));
          expect(replayed.map(({ held }) => held)).toEqual(cut.map(({ frame }) => valuesOf(frame)));
        },
      ),
      { seed: 12, numRuns: 60 },
    );
  });

  it('loses no row at all when it is set back or forward for good', async () => {
    await fc.assert(
      fc.asyncProperty(fc.integer({ min: 25, max: 800 }), offsets, cuts, async (first, offset, options) => {
        const { lost } = await cutOf(clocked(first + 400, during(first, Infinity, offset)), options);
        expect(lost).toEqual([]);
      }),
      { seed: 13, numRuns: 60 },
    );
  });

  it.each([1, 300])('leaves out %d rows dated 2099, names them, and disturbs no window', async (count) => {
    const rows = clocked(2000, during(1000, count, TO_2099));
    const { cut, heard } = await cutOf(rows, { size: '10m' });
    const sound = await cutOf(rows.toSpliced(1000, count), { size: '10m' });
    const contents = (all) => all.map(({ time, frame }) => [time, valuesOf(frame)]);
    expect(contents(cut)).toEqual(contents(sound.cut));
    expect(heard.counts).toMatchObject({ late: 0, untimed: count, leftover: count });
    expect(heard.messages[0]).toMatch(/row 1000 is at 2099-01-01T02:46:40/);
    if (count > 1) expect(heard.messages[1]).toMatch(/300 rows from row 1000 to row 1299/);
  });

  it('gives up a first row that is far from all others', async () => {
    for (const offset of [TO_2099, -START]) {
      const { lost, heard } = await cutOf(clocked(500, during(0, 1, offset)), { size: '10m' });
      expect([lost, heard.counts.untimed]).toEqual([[0], 1]);
    }
  });

  it.each([2, 3, 10])('of one sender in %d costs the others no row', async (senders) => {
    for (const offset of [HOUR, TO_2099]) {
      const isWrong = (row) => row > 200 && row < 560 && row % senders === 0;
      const rows = clocked(1200, (row) => (isWrong(row) ? offset : 0));
      const { lost } = await cutOf(rows, { size: '10m' });
      expect(lost.filter((v) => !isWrong(v))).toEqual([]);
    }
  });

  it('loses no row with a right time among scattered strays, up to the very end', async () => {
    const strays = fc.array(
      fc.tuple(fc.integer({ min: 25, max: 799 }), fc.integer({ min: -2400, max: 2400 })),
      {
        maxLength: 25,
        size: 'max',
      },
    );
    await fc.assert(
      fc.asyncProperty(strays, fc.integer({ min: 700, max: 800 }), cuts, async (hours, count, options) => {
        const wrong = new Map(hours);
        const { lost, heard } = await cutOf(
          clocked(count, (row) => (wrong.get(row) ?? 0) * HOUR),
          options,
        );
        expect(lost.filter((v) => !wrong.get(v))).toEqual([]);
        expect(heard.counts.leftover).toBe(lost.length);
      }),
      { seed: 14, numRuns: 60 },
    );
  });

  it('is told from a long pause near the end', async () => {
    expect((await cutOf(clocked(1015, during(1000, 15, 200 * DAY)), { size: '10m' })).lost).toEqual([]);
  });

  it('is told from rows that are merely late', async () => {
    const rows = clocked(1500, (row) => (row % 100 === 99 || (row >= 700 && row < 740) ? -2 * HOUR : 0));
    const { cut, heard } = await cutOf(rows, { size: '10m' });
    expect([heard.counts.late, heard.codes]).toEqual([55, ['late-rows']]);
    expect(cut.map(({ time }) => time[0])).toEqual(range(25).map((k) => START + 600 * SECOND * k));
  });

  it('is told from rows in no order', async () => {
    const rows = clocked(3000, (row) => 10 * SECOND * (((row * 1237) % 3001) - row));
    const { heard } = await cutOf(rows, { size: '10m' });
    expect(new Set(heard.codes)).toEqual(new Set(['late-rows', 'mostly-late']));
  });

  it('keeps a rolling reference moving', async () => {
    const rows = clocked(1500, during(300, 200, DAY));
    const paired = await collect(
      of(frame(rows)).pipe(windows({ size: '10m', time: 't' }), against({ rolling: 120 })),
    );
    const { frames, rows: place } = paired.findLast(({ time }) => time[0] < START + DAY);
    expect(valuesOf(frames.reference)).toEqual(range(120).map((i) => place[0] - 120 + i));
  });

  it('leaves the past whole where a stray has split a window', async () => {
    const stream = of(frame(clocked(400, during(150, 1, DAY))));
    const paired = await collect(
      stream.pipe(windows({ size: '10m', time: 't' }), against({ earlier: '20m' })),
    );
    const { frames } = paired.find(({ rows }) => rows[0] === 240);
    expect(valuesOf(frames.reference)).toEqual(range(60).flatMap((i) => (i === 30 ? [] : 120 + i)));
  });

  it('does not stretch the time of a window of rows', async () => {
    const rows = clocked(100, during(40, 3, TO_2099));
    const [{ time, frame: held }] = await collect(of(frame(rows)).pipe(windows({ size: 100, time: 't' })));
    expect([time, held.rows]).toEqual([[START, START + 990 * SECOND], 100]);
  });
});
