import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readFrame } from '../src/index.js';
import { chunked, utf8, valuesOf } from './helpers.js';

const read = async (text: string, options = {}) => valuesOf(await readFrame(utf8(text), options));
const column = async (cells: string[], options = {}) =>
  (await read(`a\tb\n${cells.map((cell) => `${cell}\t1\n`).join('')}`, options)).a;
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

describe('layouts', () => {
  it.each([
    '\ufeffa,b\r1.5,2\r3,4',
    'sep=:\na:b\n1.5:2\n3:4\n',
    'a;b\n1,5;2\n3;4\n',
    ' a     b\n 1.5   2\n 3\t4  \n',
    'a b\n1,5 2\n3 4\n',
    'a | b\n1.5 | 2\n3 | 4\n',
    '"a", "b"\n "1.5" , "2"\n3,4\n',
    'a,b,\n1.5,2,\n3,4\n,,\n',
    'a,b\n1.5,2,\n3,4,\n',
    'Monthly report\nMarch 2026\n\na,b\n1.5,2\n3,4\n',
    'Report, final\n\na,b\n1.5,2\n3,4\n',
    'Report;\n;\na;b\n1,5;2\n3;4\n',
    '# made, "today\na,b\n1.5,2\n# a, "note\n3,4\n',
    '# a b\n1.5 2\n3 4\n',
    '"a","b"\n"1",1.5,2\n"2",3,4\n',
    'a b\nr1 1.5 2\nr2 3 4\n',
    'Unnamed: 0,a,b\n0,1.5,2\n1,3,4\n',
    'a,b\n1.5,2\n\ufeffa,b\n3,4\n',
  ])('reads %j', async (text) => {
    for (const live of [false, true])
      expect(valuesOf(await readFrame(chunked(utf8(text), [1]), { live }))).toEqual({
        a: [1.5, 3],
        b: [2, 4],
      });
  });

  it('names columns that have no header, or the same name', async () => {
    const codes: string[] = [];
    const onNotice = ({ code }: { code: string }) => codes.push(code);
    expect(await read('1,x\n2,y\n', { onNotice })).toEqual({ column1: [1, 2], column2: ['x', 'y'] });
    expect(await read('a,a,a.1\n1,2,3\n', { onNotice })).toEqual({ a: [1], 'a.2': [2], 'a.1': [3] });
    expect(codes).toEqual(['no-header', 'duplicate-name']);
    expect(await read('land,2019,2020\nx,1,2\n')).toEqual({ land: ['x'], 2019: [1], 2020: [2] });
    expect(await read('city\nNew York\nSan Jose\n')).toEqual({ city: ['New York', 'San Jose'] });
  });

  it('tells separating spaces from those inside a value', async () => {
    expect(await read('a b\n1 234\n2 345\n')).toEqual({ a: [1, 2], b: [234, 345] });
    expect(await read('at x\n1/13/2026 1:00 PM 2\n')).toEqual({ at: [Date.UTC(2026, 0, 13, 13)], x: [2] });
  });

  it('obeys each option', async () => {
    expect(await read('a,b\nx,y\n', { header: false })).toEqual({ column1: ['a', 'x'], column2: ['b', 'y'] });
    expect(await read('7,8\n1,2\n', { header: true })).toEqual({ 7: [1], 8: [2] });
    expect(await read('k,1\nm,2\na,b\n1,2\n', { skipLines: 2 })).toEqual({ a: [1], b: [2] });
    expect(await read('a\n1,5\n2,25\n', { decimal: ',' })).toEqual({ a: [1.5, 2.25] });
    expect(await read('a\n1,5\n', { separator: ';' })).toEqual({ a: [1.5] });
    expect(await column(['1,234'], { decimal: '.' })).toEqual([1234]);
    expect(await column(['03/04/2026'], { dateOrder: 'mdy' })).toEqual([Date.UTC(2026, 2, 4)]);
    expect(await column(['1', 'x', '2'], { categories: ['A'] })).toEqual(['1', 'x', '2']);
    expect(await column(['1', '-999'], { missingValues: ['-999'] })).toEqual([1, null]);
    const utf16 = new Uint8Array(Buffer.from('\ufeffé\n1\n', 'utf16le'));
    expect(valuesOf(await readFrame(chunked(utf16, [1]), { encoding: 'utf-16le' }))).toEqual({ é: [1] });
    for (const options of [{ encoding: 'x' }, { separator: '"' }, { skipLines: -1 }, { like: [1] }])
      await expect(read('a\n1\n', options)).rejects.toMatchObject({ code: 'invalid-option' });
  });

  it('refuses too many columns', async () => {
    for (const cell of ['a,', '1 '])
      await expect(read(cell.repeat(100_001))).rejects.toMatchObject({ code: 'too-large' });
  });
});

describe('cells', () => {
  it.each([
    [
      ['1,234', '1,234,567.5', '12,34,567', '−2', '(3.5)', '$4', '-Inf'],
      [1234, 1234567.5, 1234567, -2, -3.5, 4, -Infinity],
    ],
    [
      ['1.234', '1.234,5', '1 234', '1,5e3'],
      [1234, 1234.5, 1234, 1500],
    ],
    [
      ['NA', '-', '?', 'None', '#N/A', 'null', '1'],
      [null, null, null, null, null, null, 1],
    ],
    [
      ['NA', 'EU', 'None', 'N/A'],
      ['NA', 'EU', 'None', null],
    ],
    [
      ['TRUE', 'NA', 'False'],
      ['true', null, 'false'],
    ],
    [
      ['10001', '02134'],
      ['10001', '02134'],
    ],
    [
      ['1', '2', '3+', '1', '3+'],
      ['1', '2', '3+', '1', '3+'],
    ],
    [
      ['1', 'A', 'B', 'C'],
      ['1', 'A', 'B', 'C'],
    ],
    [
      ['1.2.10', '1.3.11'],
      ['1.2.10', '1.3.11'],
    ],
    [
      ['03/04/2026', '13/04/2026'],
      [Date.UTC(2026, 3, 3), Date.UTC(2026, 3, 13)],
    ],
  ])('reads %j', async (cells, values) => expect(await column(cells)).toEqual(values));

  it.each([
    '2026-03-14T17:30:00+02:00',
    '2026-03-14 10:30:00.000 -0500',
    '2026/3/14 15:30',
    '14.03.2026 15:30',
    '3/14/26 3:30 PM',
    '14-Mar-2026 15:30',
    'March 14th, 2026 at 3:30 p.m.',
    'Sat, 14 Mar 2026 15:30:00 GMT',
    '20260314T153000Z',
  ])('reads the time %s', async (cell) =>
    expect(await column([cell])).toEqual([Date.UTC(2026, 2, 14, 15, 30)]),
  );

  it('lets a column begin with thousands of integers or empty cells', async () => {
    const { a, b } = await read(`a;b\n${'1;\n'.repeat(3000)}2,5;x\n`);
    expect([a[0], b[0], a[3000], b[3000]]).toEqual([1, null, 2.5, 'x']);
  });
});

describe('properties', () => {
  const label = fc.string({ unit: fc.constantFrom(...'a,;|"\n #é😀') }).map((text) => `x${text}x`);
  const row = fc.tuple(fc.integer({ min: -1e7, max: 1e7 }), fc.option(label), fc.nat(1e9));
  const file = fc
    .record({
      rows: fc.array(row, { minLength: 1 }),
      separator: fc.constantFrom(',', ';', '\t', '|', ' '),
      mark: fc.constantFrom('.', ','),
      newline: fc.constantFrom('\n', '\r\n', '\r'),
      top: fc.constantFrom('', '\ufeff', 'Readings\n\n', '# notes\n'),
      padding: fc.constantFrom('', ' '),
    })
    .map(({ rows, separator, mark, newline, top, padding }) => {
      const quoted = (cell: string) => (/^[-\w.:]+$/.test(cell) ? cell : `"${cell.replaceAll('"', '""')}"`);
      const cells = rows.map(([x, text, at]) => [
        (x / 100).toFixed(2).replace('.', mark),
        text ?? '',
        new Date(at * 1e3).toISOString(),
      ]);
      const lines = [['x', 'text', 'at'], ...cells].map((line) => line.map(quoted).join(separator + padding));
      return {
        bytes: utf8(`${top}${lines.join('\n')}\n`.replaceAll('\n', newline)),
        values: {
          x: rows.map(([x]) => x / 100),
          text: rows.map(([, text]) => text),
          at: rows.map(([, , at]) => at * 1e3),
        },
      };
    });

  it('round-trips every dialect through any chunks', async () => {
    const property = fc.asyncProperty(file, sizes, fc.boolean(), async ({ bytes, values }, chunks, live) => {
      expect(valuesOf(await readFrame(chunked(bytes, chunks), { live }))).toEqual(values);
    });
    await fc.assert(property, { seed: 2, numRuns: 300 });
  });

  it('gives one outcome for cut or damaged input, whatever the chunks', async () => {
    const damage = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...utf8('",;\n\r\0 #x1.'))), { maxLength: 4 });
    const options = fc.record({
      live: fc.boolean(),
      onBadRow: fc.constantFrom('refuse' as const, 'skip' as const),
    });
    const property = fc.asyncProperty(
      file,
      damage,
      fc.nat(30),
      sizes,
      options,
      async ({ bytes }, edits, cut, chunks, given) => {
        const damaged = bytes.slice(0, Math.max(1, bytes.length - cut));
        for (const [at, byte] of edits) damaged[at % damaged.length] = byte;
        const outcome = (pieces: number[]) =>
          readFrame(chunked(damaged, pieces), given).then(valuesOf, (error) => {
            expect(error.name).toBe('MongeflowError');
            return error.message;
          });
        const [whole, inChunks] = [await outcome([damaged.length]), await outcome(chunks)];
        // Bad bytes are placed only to within a chunk.
        if (/not UTF-8/.test(whole)) expect(inChunks).toBeTypeOf('string');
        else expect(inChunks).toEqual(whole);
      },
    );
    await fc.assert(property, { seed: 3, numRuns: 400 });
  });
});
