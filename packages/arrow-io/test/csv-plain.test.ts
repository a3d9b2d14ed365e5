import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { withPlainLines } from '../src/csv/plain-lines.js';
import { readFrame } from '../src/index.js';
import { TextTable } from '../src/typing/text-table.js';
import { chunked, utf8, valuesOf } from './helpers.js';
import { outcome } from './text-outcome.js';

const readByKernel = (cells: string[]) =>
  withPlainLines(`${cells.join('\n')}\n`, ',', Int32Array.of(46), (lines) => [...lines.numbersOf(0)]);

describe('plain numbers', () => {
  it('are the doubles that JavaScript gives, or are left to it', () => {
    const sample = (arbitrary) => fc.sample(arbitrary, { seed: 1, numRuns: 4000 });
    const doubles = sample(fc.double({ min: 1e-60, max: 1e60, noNaN: true }));
    const cells = [
      ...doubles.flatMap((x) => [String(x), (-x).toExponential(18), x.toPrecision(17)]),
      ...sample(fc.stringMatching(/^-?\d{0,12}\.\d{0,12}([eE][-+]?\d{1,3})?$/)),
      // Integers just above 2^53 are often ties.
      ...sample(fc.bigInt(2n ** 53n, 2n ** 56n)).map(String),
      ...['-0', '-0.0', '0e99', '1e23', '1e', '-', '.', '18446744073709551617', '0.99999999999999999'],
    ];
    const values = readByKernel(cells);
    expect(cells.filter((cell, i) => !Number.isNaN(values[i]) && !Object.is(values[i], +cell))).toEqual([]);
    expect(values.slice(0, 12_000).filter(Number.isNaN).length).toBeLessThan(600);
  });
});

describe('plain lines', () => {
  it('give the rows, notices and errors that the tokenizer gives', async () => {
    const odd = [
      '',
      ' ',
      'NA',
      'oops',
      '007',
      '1,5',
      '1.234',
      ' 2.5',
      '1e999',
      '+1',
      '"3"',
      '# x',
      'é😀',
      '0',
    ];
    const usual = [
      fc.double({ noNaN: true }).map(String),
      fc.integer().map(String),
      fc.integer({ min: 0, max: 999 }).map((n) => `${n},25`),
      fc.constantFrom('São', '東京😀', 'true'),
      fc.constantFrom('2026-03-01', '03/04/2026', '13/04/2026'),
    ];
    const tables = fc.array(fc.constantFrom(...usual), { minLength: 1, maxLength: 4 }).chain((kinds) => {
      const often = (common, rare) => fc.oneof({ arbitrary: common, weight: 25 }, rare);
      const header = kinds.map((_, i) => String(i));
      const row = fc.tuple(...kinds.map((kind) => often(kind, fc.constantFrom(...odd))));
      const oddRow = fc.constantFrom(
        [],
        header,
        [...header, '1'],
        header.map(() => ''),
      );
      return fc.array(often(row, oddRow), { minLength: 20, maxLength: 40 }).map((rows) => [header, ...rows]);
    });
    const settings = fc.record(
      { onBadRow: fc.constant('skip'), missingValues: fc.constant(['0']), exclude: fc.constant(['1']) },
      { requiredKeys: [] },
    );
    const addPlain = vi.spyOn(TextTable.prototype, 'addPlain');
    const property = fc.asyncProperty(
      tables,
      fc.constantFrom(...',;\t '),
      fc.integer({ min: 10, max: 200 }),
      settings,
      async (rows, separator, size, more) => {
        const bytes = utf8(rows.map((row) => row.join(separator)).join('\n'));
        const read = () => outcome(chunked(bytes, [size]), { separator, header: true, live: true, ...more });
        const fast = await read();
        const off = vi.spyOn(TextTable.prototype, 'plainMarks').mockReturnValue(undefined);
        expect(fast).toEqual(await read().finally(() => off.mockRestore()));
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 200 });
    expect(addPlain.mock.results.reduce((rows, { value }) => rows + value, 0)).toBeGreaterThan(500);
  });
});

describe('a row of only separators', () => {
  it.each([
    ['a,b\n1,2\n,\n\n3,4\n', [1, null, 3], ['empty-rows']],
    ['a\tb\n\t\n1\t2\n', [null, 1], ['empty-rows']],
    ['a;b\n1;2\n;\n;\n', [1], ['trailing-rows']],
    ['a,b\n1,2\n,\n3,4\n,\n', [1, null, 3], ['empty-rows', 'trailing-rows']],
    ['a,b\n1,2\n,\na,b\n3,4\n', [1, 3], ['trailing-rows', 'repeated-header']],
    [',\na,b\n1,2\n \n3,4\n', [1, 3], []],
  ])('is missing values only if data follows: %j', async (text, a, notices) => {
    for (const size of [1, 100]) {
      const codes: string[] = [];
      const frame = await readFrame(chunked(utf8(text), [size]), {
        onNotice: ({ code }) => codes.push(code),
      });
      expect([valuesOf(frame).a, codes]).toEqual([a, notices]);
    }
  });
});
