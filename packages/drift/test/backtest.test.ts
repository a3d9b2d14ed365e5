import { describe, expect, it } from 'vitest';
import { startBacktest } from '../src/backtest/backtest.js';

const numbers = (values) => ({ kind: 'number', name: 'label', values: Float64Array.from(values) });
const marking = (rows, ...runs) =>
  numbers(Array.from({ length: rows }, (_, row) => +runs.some(([start, end]) => row >= start && row < end)));

/**
 * The events of tumbling 10-row windows, a second to each row, from a picture with a character for each:
 * `.` quiet, `?` no verdict, `!` opens an incident, `x` flagged, `r` resolves it.
 */
function eventsOf(picture, { key = undefined, timed = false } = {}) {
  return [...picture].flatMap((mark, k) => {
    const [start, row] = [10 * k, 10 * k + 10];
    const place = { key, time: timed ? [1000 * start, 1000 * row] : undefined };
    return [
      { type: 'update', ...place, rows: [start, row], drift: mark === '?' ? null : '!x'.includes(mark) },
      ...(mark === '!' ? [{ type: 'incident', state: 'open', ...place, row, onset: start, causes: [] }] : []),
      ...(mark === 'r' ? [{ type: 'incident', state: 'resolved', ...place, row, reason: 'recovered' }] : []),
    ];
  });
}

function score(events, labels = [], options = {}) {
  const backtest = startBacktest(options);
  labels.forEach(backtest.addLabels);
  events.forEach(backtest.addEvent);
  return backtest.result();
}

describe('a backtest', () => {
  it('counts windows, and pairs each incident with its end', () => {
    const { windows, incidents, labels } = score(eventsOf('?.!xr.!'));
    expect(windows).toEqual({ judged: 6, flagged: 3, undecided: 1, flaggedShare: 0.5 });
    expect(incidents.map(({ row, resolved }) => [row, resolved?.row])).toEqual([
      [30, 50],
      [70, undefined],
    ]);
    expect(labels).toBeUndefined();
  });

  it('has no share and no periods without a window', () => {
    expect(score([])).toMatchObject({ windows: { flaggedShare: null }, periods: { count: 0, mean: 0 } });
  });

  it.each([
    [50, 1],
    ['50s', 1000],
  ])('counts incidents in periods of %s', (period, scale) => {
    // They open at rows 10, 50 and 120 of 150. Row 50 is the end of the first period.
    expect(score(eventsOf('!r..!r.....!r..', { timed: true }), [], { period }).periods).toMatchObject({
      count: 3,
      mean: 1,
      withIncidents: [
        { start: 0, incidents: 2 },
        { start: 100 * scale, incidents: 1 },
      ],
    });
  });

  it('picks a round period', () => {
    const quiet = '.'.repeat(100);
    expect(score(eventsOf(quiet)).periods).toMatchObject({ unit: 'rows', length: 100, count: 10 });
    expect(score(eventsOf(quiet, { timed: true })).periods).toMatchObject({ length: 60_000, count: 17 });
  });

  it('gives each fault its delay or miss, and finds false incidents', () => {
    const faults = marking(140, [2, 5], [33, 58], [62, 64], [80, 90], [105, 108], [131, 135]);
    const { labels, incidents } = score(eventsOf('?!r.!xxr..!r.'), [{ labels: faults }]);
    expect(labels.episodes.map(({ outcome, delay }) => [outcome, delay?.rows])).toEqual([
      ['unjudged', undefined],
      ['detected', 17],
      ['already-open', undefined],
      ['missed', undefined],
      ['detected', 5],
      ['unjudged', undefined],
    ]);
    expect(labels).toMatchObject({ marks: 'faults', detected: 2, missed: 1, alreadyOpen: 1, unjudged: 2 });
    expect(labels).toMatchObject({ medianDelay: 11, falseIncidents: 1 });
    expect(incidents.map(({ isFalse }) => isFalse)).toEqual([true, false, false]);
  });

  it('gives no credit to a window that only touches a fault', () => {
    const { labels } = score(eventsOf('!r!'), [{ labels: marking(30, [10, 20]) }]);
    expect(labels).toMatchObject({ detected: 0, falseIncidents: 2 });
  });

  it('does not call a second incident within one fault false', () => {
    const { labels } = score(eventsOf('.!r!r'), [{ labels: marking(50, [10, 40]) }]);
    expect(labels).toMatchObject({ detected: 1, medianDelay: 10, falseIncidents: 0 });
  });

  it('lets each change point claim the first incident before the next', () => {
    const marks = marking(100, [12, 13], [65, 66], [78, 79]);
    const { labels } = score(eventsOf('...!r!r.!.'), [{ labels: marks }]);
    expect(labels).toMatchObject({ marks: 'change-points', falseIncidents: 1 });
    expect(labels.episodes).toEqual([
      { rows: [12, 65], outcome: 'detected', delay: { rows: 28 } },
      { rows: [65, 78], outcome: 'already-open' },
      { rows: [78, 100], outcome: 'detected', delay: { rows: 12 } },
    ]);
  });

  it('reads text and missing labels, and joins an episode across batches', () => {
    const text = { kind: 'category', name: 'label', labels: ['False', 'leak', ' ', '0.0', 'true'] };
    const batches = [numbers([NaN, 0, -1]), { ...text, codes: Int32Array.of(1, 0, 2, 3, -1, 4) }];
    const { labels } = score(
      eventsOf('.'),
      batches.map((labels) => ({ labels })),
    );
    expect(labels.episodes.map(({ rows }) => rows)).toEqual([
      [2, 4],
      [8, 9],
    ]);
  });

  it('counts rows for each segment, and delays in time', () => {
    // Even rows are a's, and its rows 12 to 19 are marked.
    const labels = numbers(Array.from({ length: 40 }, (_, i) => +(i % 2 === 0 && i >= 24)));
    const events = ['a', 'b'].flatMap((key) => eventsOf('.!', { key, timed: true }));
    expect(
      score(events, [{ labels, keyOf: (i) => 'ab'[i % 2], timeOf: (i) => 500 * i }]).labels,
    ).toMatchObject({
      episodes: [{ key: 'a', rows: [12, 20], delay: { rows: 8, milliseconds: 8000 } }],
      falseIncidents: 1,
    });
  });

  it('refuses a bad period, and times as labels', () => {
    expect(() => startBacktest({ period: 'soon' })).toThrow(/period is "soon"/);
    expect(() => score([], [{ labels: { ...numbers([1]), kind: 'time' } }])).toThrow(/"label" holds times/);
  });
});
