import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readFrame, readSamples } from '../src/index.js';
import { chunked, failure, utf8, valuesOf } from './helpers.js';
import { outcome, rowsBeforeWaiting } from './text-outcome.js';

const read = async (text: string, options = {}) => valuesOf(await readFrame(utf8(text), options));

describe('JSON', () => {
  it.each([
    ['\ufeff\r\n{"a":1.5,"b":2}\r\n\r\n{"b":4,"a":"3"}', { a: [1.5, 3], b: [2, 4] }],
    ['[{"a":1}]\n[{"a":2},{}]', { a: [1, 2, null] }],
    ['{"a": 1,\n "b": 2}\n{"a": 3,\n "b": 4}', { a: [1, 3], b: [2, 4] }],
    ['{"a":1,"b":"x"}', { a: [1], b: ['x'] }],
    ['{"a":NaN,"b":"NaN x"}\n{"a":-Infinity,"b":null}', { a: [null, -Infinity], b: ['NaN x', null] }],
    ['{"p":null}\n{"p":{"x":1},"late":true}', { 'p.x': [null, 1], late: [null, 'true'] }],
    ['{"t":"2026-03-01T01:00+01:00","z":"02134"}', { t: [Date.UTC(2026, 2, 1)], z: ['02134'] }],
    [
      '{"v":null}\n{"v":[1,null]}',
      {
        v: [
          [null, null],
          [1, null],
        ],
      },
    ],
    ['[{"a":1,"tags":["x"]}]', { a: [1] }],
    ['[{"a":"x"},{"a":"y"},{"a":"z"},{"a":1776}]', { a: ['x', 'y', 'z', '1776'] }],
    ['[1,2]\n[3,4]\n', { column1: [1, 3], column2: [2, 4] }],
    ['[[1,2],[3,4]]', { column1: [1, 3], column2: [2, 4] }],
    ['[["a","b"],[3,4]]', { a: [3], b: [4] }],
    ['[1,null,3]\n', { column1: [1, null, 3] }],
    ['[\n 1,\n 2\n]', { column1: [1, 2] }],
    ['[mm],[kg]\n1,2', { '[mm]': [1], '[kg]': [2] }],
  ])('reads %j', async (text, values) => {
    for (const size of [1, 1000])
      expect(valuesOf(await readFrame(chunked(utf8(text), [size])))).toEqual(values);
  });

  it.each([
    ['{"a":1}\n\n{"a":"oops"}\n', /line 3 has "oops" in column "a"/, 1],
    ['[{"a":2},{"a":true}]', /line 1 \(record 2\) has "true"/, 1],
    ['{"a":1}\n{"a":2', /line 2 .*not valid JSON/, 1],
    ["{'a': 1}\n", /line 1 .*not valid JSON/, 0],
    ['[\n{"a":1},\n{"a":2}', /line 3 ends inside an array/, 2],
    ['[1,2,3', /ends inside an array/, 2],
    ['[{"a":1},]', /comma too many/, 1],
    ['[{"a":1}] x', /after the end/, 1],
    ['[1,2]\n[3]\n', /line 2 has an array of 1; expected 2/, 1],
    ['{"a":1}\n[2]\n', /line 2 .*expected an object/, 1],
    [`${'{"v":[1,2]}\n'.repeat(3)}{"v":[1]}`, /line 4 .*array of 2 numbers/, 3],
    ['{"a":{"0":1,"1":2},"b":{"0":3,"1":4}}', /orient='records'/, 0],
    ['{"a":[1,2],"b":[3,4]}\n', /single JSON object/, 0],
    ['{\n "n": 1,\n "data": [\n  {"a":1}\n ]\n}', /under "data"/, 0],
    ['[]', /has no values/, 0],
  ])('refuses %j after the rows before the fault', async (text, message, rows) => {
    for (const live of [false, true]) {
      const result = await outcome(chunked(utf8(text), [live ? 1 : 1000]), { name: 'in.json', live });
      expect(result.error).toMatch(/^MongeflowError: in\.json /);
      expect(result.error).toMatch(message);
      expect(result.rows).toHaveLength(rows);
    }
  });

  it('refuses what is past the limits', async () => {
    const wide = JSON.stringify([Array(100_001).fill(1)]);
    await expect(read(wide)).rejects.toMatchObject(failure('too-large', /100000 columns/));
    await expect(read(`{"a":"${'x'.repeat(17 * 2 ** 20)}`)).rejects.toMatchObject(
      failure('too-large', /line 1/),
    );
    await expect(read(`[${'{"a":'.repeat(9999)}1${'}'.repeat(9999)}]`)).rejects.toThrow(/too deeply/);
  });

  it('obeys the options of text', async () => {
    expect(await read('{"a":1\n{"a":2}\n{"a":"x"}\n{"a":3}\n{"a":4}', { onBadRow: 'skip' })).toEqual({
      a: [2, 3, 4],
    });
    expect(await read('log\n{"a":-9}\n{"a":1}', { skipLines: 1, missingValues: ['-9'] })).toEqual({
      a: [null, 1],
    });
    expect(await read('[1,2]', { like: [{ name: 'x' }, { name: 'y' }] })).toEqual({ x: [1], y: [2] });
    const wide = Buffer.from('\ufeff[{"a":1,"v":[2,3]}]', 'utf16le');
    expect([...(await readSamples(wide, { encoding: 'utf-16le' })).data]).toEqual([1, 2, 3]);
  });

  it('reads a late key of a live stream if it is expected, and otherwise says so', async () => {
    const text = '{"a":1}\n{"a":2,"B":3}\n';
    expect(await read(text, { live: true, like: [{ name: 'b' }] })).toEqual({ a: [1, 2], b: [null, 3] });
    expect((await outcome(utf8(text), { live: true })).told).toEqual([expect.stringMatching(/line 2 .*"B"/)]);
    await expect(read(text, { live: true, columns: ['c'] })).rejects.toMatchObject({
      code: 'unknown-column',
    });
  });

  it.each([
    ['{"a":1}\n', 1],
    ['{"v":[1,2]}\n', 1],
    ['{\n "a": 1\n}', 1],
    ['[{"a":1},', 1],
    ['[1,2]\n[3,4]\n', 2],
  ])('does not stall on %j', async (text, rows) => {
    expect(await rowsBeforeWaiting(text)).toBe(rows);
  });
});

describe('any JSON records', () => {
  const number = fc.double({ noNaN: true, noDefaultInfinity: true }).map((x) => x + 0);
  const label = fc.string({ unit: fc.constantFrom(...'a,"\\\n]}{é😀') }).map((text) => `x${text}x`);
  const record = fc.record({ x: fc.option(number), in: fc.record({ label }), v: fc.tuple(number, number) });
  const records = fc.array(record, { minLength: 2 });
  const writer = fc.constantFrom(
    (rows) => JSON.stringify(rows),
    (rows) => JSON.stringify(rows, null, 2),
    (rows) => rows.map((row) => JSON.stringify(row)).join('\r\n'),
    (rows) => rows.map((row) => JSON.stringify(row, null, 1)).join('\n'),
  );
  const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 });

  it('round-trip through any chunks', async () => {
    const property = fc.asyncProperty(
      records,
      writer,
      sizes,
      fc.boolean(),
      async (rows, write, chunks, live) => {
        expect(valuesOf(await readFrame(chunked(utf8(write(rows)), chunks), { live }))).toEqual({
          x: rows.map(({ x }) => x),
          'in.label': rows.map((row) => row.in.label),
          v: rows.map(({ v }) => v),
        });
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it('give only true rows when cut, and an error unless cut between records', async () => {
    const property = fc.asyncProperty(records, writer, fc.nat(), async (rows, write, at) => {
      const text = write(rows);
      const cut = text.slice(0, 1 + (at % (text.length - 1)));
      const result = await outcome(utf8(cut));
      expect(result.rows.map(([x]) => x)).toEqual(rows.slice(0, result.rows.length).map(({ x }) => x));
      if (result.error) expect(result.error).toMatch(/^MongeflowError/);
      else expect(cut.trim()).toBe(write(rows.slice(0, result.rows.length)));
    });
    await fc.assert(property, { seed: 2, numRuns: 150 });
  });

  it('give the same rows and error in any chunks when damaged', async () => {
    const damage = fc.tuple(fc.nat(), fc.constantFrom(...'{}[]",:\\\nx', ''));
    const property = fc.asyncProperty(
      records,
      writer,
      sizes,
      damage,
      async (rows, write, chunks, [at, stray]) => {
        const characters = [...write(rows)];
        const bytes = utf8(characters.with(at % characters.length, stray).join(''));
        const [whole, parts] = [await outcome(bytes), await outcome(chunked(bytes, chunks), { live: false })];
        expect(whole.error ?? 'MongeflowError').toMatch(/^MongeflowError/);
        expect([parts.rows.length, parts.error]).toEqual([whole.rows.length, whole.error]);
      },
    );
    await fc.assert(property, { seed: 3, numRuns: 150 });
  });
});
