import { gzipSync } from 'node:zlib';
import { CFB, utils, write } from '@e965/xlsx';
import { expect, it, vi } from 'vitest';
import { readFrame } from '../src/index.js';
import { readFrame as readFile } from '../src/node.js';
import { chunked, failure, fixture, fixtureBytes, utf8, valuesOf } from './helpers.js';

const REPORT = fixtureBytes('report.xlsx');
const AS_CSV = `Sales by day,,,,,,,,,

day,at,clock,share,price,zip,code,ok,twice,note
2026-03-04,2026-03-04 05:06:07,09:30,12.5%,1234.567,02134,007,TRUE,2469.134,"a, ""b"""

2026-03-05,2026-03-05 00:00:00,17:05,7%,-2,90210,7,FALSE,#N/A,"Zürich
2"
`;

function workbookOf(
  rows: unknown[][],
  bookType: 'xlsx' | 'xlsm' | 'xlsb' | 'xls' | 'ods' = 'xlsx',
): Uint8Array {
  const book = utils.book_new(utils.aoa_to_sheet(rows));
  return write(book, { type: 'buffer', bookType, bookSST: true, compression: true });
}

function zipOf(path: string): Uint8Array {
  const archive = CFB.utils.cfb_new();
  CFB.utils.cfb_add(archive, path, Buffer.from('a\n1\n'));
  return CFB.write(archive, { fileType: 'zip', type: 'buffer' });
}

it.each(['report.xlsx', 'report-1904.xlsx'])('reads %s as the same table in CSV', async (name) => {
  const [expected, bytes] = [await readFrame(utf8(AS_CSV)), fixtureBytes(name)];
  for (const source of [fixture(name), chunked(bytes, [1, 997]), gzipSync(bytes)])
    expect(await readFile(source)).toEqual(expected);
  expect(valuesOf(expected)).toMatchObject({
    at: [Date.UTC(2026, 2, 4, 5, 6, 7), Date.UTC(2026, 2, 5)],
    price: [1234.567, -2],
    code: ['007', '7'],
    twice: [2469.134, null],
  });
});

it('keeps its numbers under options that are meant for a text file', async () => {
  const options = { decimal: ',', separator: ';', encoding: 'utf-16le', dateOrder: 'dmy' } as const;
  const columns = ['day', 'at', 'price', 'twice'];
  expect(await readFrame(REPORT, { ...options, columns })).toEqual(await readFrame(REPORT, { columns }));
});

it('tells of the other sheets, and takes one by its name or else its number', async () => {
  const onNotice = vi.fn();
  await readFrame(REPORT, { onNotice });
  expect(onNotice).toHaveBeenCalledWith({
    code: 'first-sheet',
    message: expect.stringMatching(/"Sales".*"1", "Empty"/),
  });
  const read = async (sheet: string) => valuesOf(await readFrame(REPORT, { sheet }));
  expect(await read('lookup')).toEqual({ k: [1] });
  expect(await read('1')).toEqual({ y: [1.5, 2.5] });
  expect(await read('2')).toEqual(await read('Sales'));
  for (const sheet of ['Costs', '5', '0'])
    await expect(read(sheet)).rejects.toThrow(/no sheet .*--sheet.*"Lookup", "Sales", "1", "Empty"/);
  await expect(read('Empty')).rejects.toMatchObject(failure('empty-samples', /"Empty" is empty/));
});

it('names the row of a stray word, and the cell of a formula that was never worked out', async () => {
  const rows = [['title'], [], ['a', 'b'], [1.5, 1], [2.5, 2], ['oops', 3], [3.5, 4]];
  await expect(readFrame(workbookOf(rows))).rejects.toThrow(/line 6 .*"oops"/);
  await expect(readFile(fixture('uncalculated.xlsx'))).rejects.toThrow(
    /cell B2 has a formula with no saved value/,
  );
});

it('reads a workbook with macros, and refuses other workbooks and archives by name', async () => {
  const rows = [['a'], [1]];
  expect(valuesOf(await readFrame(workbookOf(rows, 'xlsm')))).toEqual({ a: [1] });
  for (const type of ['xls', 'xlsb', 'ods'] as const)
    await expect(readFrame(workbookOf(rows, type))).rejects.toThrow(
      new RegExp(`is an .*\\.${type}\\b.*save it as .xlsx`),
    );
  await expect(readFrame(zipOf('arr_0.npy'))).rejects.toThrow(/is a NumPy .npz archive/);
  await expect(readFrame(zipOf('rows.csv'))).rejects.toThrow(/is a ZIP archive.*extract.*"rows.csv"/);
});

it('limits what its parts and its repeated strings expand to', async () => {
  const tooLarge = failure('too-large', /expands to/);
  await expect(readFrame(REPORT, { maxExpandedBytes: 2000 })).rejects.toMatchObject(tooLarge);
  const repeats = workbookOf(Array(200).fill(['x'.repeat(10_000)]));
  await expect(readFrame(repeats, { maxExpandedBytes: 1e6 })).rejects.toMatchObject(tooLarge);

  const declaring = (size: number) => {
    const bytes = Buffer.from(REPORT);
    // In the archive's index, a part's size comes 22 bytes before its name.
    bytes.writeUInt32LE(size, bytes.lastIndexOf('xl/worksheets/sheet2.xml') - 22);
    return bytes;
  };
  await expect(readFrame(declaring(2 ** 30))).rejects.toMatchObject(failure('too-large', /at most 256 MiB/));
  await expect(readFrame(declaring(10))).rejects.toMatchObject(failure('invalid-input', /damaged/));
});

it('refuses a cut workbook, and a flipped bit in a sheet', async () => {
  await expect(readFrame(REPORT.subarray(0, -100))).rejects.toThrow(/cut short/);
  const start = Buffer.from(REPORT).indexOf('xl/worksheets/sheet2.xml') + 30;
  for (let at = start; at < start + 500; at += 25)
    await expect(readFrame(REPORT.with(at, REPORT[at] ^ 4))).rejects.toMatchObject(
      failure('invalid-input', /damaged/),
    );
});

it('refuses a stray value in the far corner of a sheet, by its range', async () => {
  const sheet = utils.aoa_to_sheet([['a'], [1]]);
  utils.sheet_add_aoa(sheet, [[1]], { origin: 'B3' });
  const archive = CFB.read(write(utils.book_new(sheet), { type: 'buffer' }), { type: 'buffer' });
  const part = CFB.find(archive, 'sheet1.xml');
  const moved = Buffer.from(part.content)
    .toString()
    .replace('<row r="3"><c r="B3"', '<row r="99999"><c r="XFD99999"');
  CFB.utils.cfb_add(archive, '/xl/worksheets/sheet1.xml', Buffer.from(moved));
  await expect(readFrame(CFB.write(archive, { fileType: 'zip', type: 'buffer' }))).rejects.toMatchObject(
    failure('too-large', /A1:XFD99999/),
  );
});

it('skips a blank row, and reads a row of empty texts as missing values', async () => {
  const rows = [['a', 'b'], [1, 2], [], ['', ''], [3, 4]];
  expect(valuesOf(await readFrame(workbookOf(rows)))).toEqual({ a: [1, null, 3], b: [2, null, 4] });
});
