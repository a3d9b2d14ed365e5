import { tableFromArrays } from 'apache-arrow';
import { lastValueFrom, of, tap } from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import { samplesFromArrow } from '../src/index.js';
import { readFrame, readSamples } from '../src/node.js';
import { toSamples } from '../src/rx.js';
import { chunked, collect, failure, fixture, utf8, valuesOf } from './helpers.js';

const table = (columns: Record<string, number[]>) =>
  tableFromArrays(
    Object.fromEntries(Object.entries(columns).map(([name, v]) => [name, Float64Array.from(v)])),
  );

describe('samples', () => {
  it('takes numbers and embeddings, and counts what it drops', async () => {
    const onNotice = vi.fn();
    const samples = await readSamples(fixture('plain.arrow'), { missing: 'drop', onNotice });
    const { latency, bytes, ratio, balance, embedding } = valuesOf(await readFrame(fixture('plain.arrow')));
    const rows = latency
      .map((_, row) => [latency[row], bytes[row], ratio[row], balance[row], ...embedding[row]])
      .filter((row) => row.every(Number.isFinite));
    expect(samples).toEqual({ data: Float64Array.from(rows.flat()), dims: 8, rows: rows.length });
    expect(onNotice.mock.calls.map(([notice]) => notice.message)).toEqual([
      expect.stringContaining('"at", "cached", "region"'),
      expect.stringContaining(`${600 - rows.length} of the 600 rows`),
    ]);
  });

  it.each([NaN, Infinity])('refuses %d by column and stream row, after the rows before it', async (bad) => {
    const seen: number[] = [];
    const run = of(table({ a: [1], b: [2] }), table({ a: [3, 5], b: [4, bad] })).pipe(
      toSamples(),
      tap(({ data }) => seen.push(...data)),
    );
    await expect(lastValueFrom(run)).rejects.toMatchObject(failure('missing-value', /column "b" at row 2;/));
    expect(seen).toEqual([1, 2, 3, 4]);
  });

  it('follows columns by name when a stream changes, for each subscription anew', async () => {
    const run = of(table({ a: [1], b: [2] }), table({ c: [0], B: [4], a: [3] })).pipe(toSamples());
    for (let i = 0; i < 2; i++)
      expect((await collect(run)).flatMap(({ data }) => [...data])).toEqual([1, 2, 3, 4]);
    await expect(
      collect(of(table({ a: [1], b: [2] }), table({ a: [3] })).pipe(toSamples())),
    ).rejects.toMatchObject(failure('unknown-column', /"b"/));
  });

  it('refuses categories by name, and input without numbers or rows', async () => {
    expect(() => samplesFromArrow(tableFromArrays({ a: ['x'] }), { columns: ['a'] })).toThrow(
      /"a" .*expected numbers/,
    );
    expect(() => samplesFromArrow(tableFromArrays({ a: ['x'] }))).toThrow(/no column of numbers/);
    await expect(readSamples(utf8('a,b\n'))).rejects.toMatchObject(
      failure('empty-samples', /no complete rows/),
    );
  });

  it.each([1, 7, 1000])('waits for the types of columns that start empty, in chunks of %i', async (size) => {
    const text = utf8('a,late,note,never\n1,,,\n2,5,,\n3,6,hello,\n');
    const samples = await readSamples(chunked(text, [size]), { missing: 'drop' });
    expect(samples).toEqual({ data: Float64Array.of(2, 5, 3, 6), dims: 2, rows: 2 });
  });

  it('does not silently leave out numbers that start very late', async () => {
    const text = utf8(`a,late\n${'1,\n'.repeat(50_000)}1,2\n`);
    await expect(readSamples(text)).rejects.toMatchObject(
      failure('missing-value', /"late" holds numbers after/),
    );
    expect((await readSamples(text, { exclude: ['late'] })).rows).toBe(50_001);
  });
});
