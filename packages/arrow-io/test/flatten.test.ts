import { Field, Float64, makeData, makeVector, Struct, Table, tableFromIPC, Vector } from 'apache-arrow';
import { of } from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import { frameFromArrow, samplesFromArrow } from '../src/index.js';
import { readBatches, readFrame } from '../src/node.js';
import { toFrames } from '../src/rx.js';
import { collect, fixture, fixtureBytes, utf8, valuesOf } from './helpers.js';

const STRUCTS = {
  'user.age': [30, null, null, 50],
  'user.plan': ['a', 'b', null, 'a'],
  'user.paid': ['true', 'false', null, 'false'],
  'user.place.x': [1.5, null, null, null],
  'user.place.v': [
    [1, 2],
    [null, null],
    [null, null],
    [3, 4],
  ],
  n: [1, 2, 3, 4],
};
const REPEATS = {
  a: [1, 2],
  'a.2': ['x', 'y'],
  'a.1': [3, 4],
  'a.3': [5000, 6000],
  A: [7, 8],
  'a ': [9, 10],
  's.b': [11, 11],
  's.b.1': [12, 13],
};

describe.each(['arrow', 'parquet'])('in .%s', (extension) => {
  const read = async (name: string, options = {}) =>
    valuesOf(await readFrame(fixture(`${name}.${extension}`), options));

  it("a struct's fields are columns, and null where it is", async () => {
    expect(await read('structs')).toEqual(STRUCTS);
    expect(await read('structs', { columns: ['USER.place.x'] })).toEqual({
      'user.place.x': STRUCTS['user.place.x'],
    });
    expect(await read('structs', { exclude: ['user.age'] })).toEqual({ ...STRUCTS, 'user.age': undefined });
    const [{ schema }] = await collect(readBatches(fixture(`structs.${extension}`)));
    expect(schema.fields.map(({ name }) => name)).toEqual(['tags', ...Object.keys(STRUCTS)]);
  });

  it('a repeated name is renamed as in CSV, and names that differ in case or spaces are kept', async () => {
    const [onNotice, onCsvNotice] = [vi.fn(), vi.fn()];
    expect(await read('repeats', { onNotice, name: 'it' })).toEqual(REPEATS);
    await readFrame(utf8('a,a,a.1,a,s.b,s.b\n1,2,3,4,5,6\n'), { onNotice: onCsvNotice, name: 'it' });
    expect(onNotice.mock.calls).toEqual(onCsvNotice.mock.calls);
    expect(await read('repeats', { columns: ['a.3', 'A'] })).toEqual({ 'a.3': [5000, 6000], A: [7, 8] });
  });

  it("pandas' periods are the times at which pandas starts them", async () => {
    const starts = valuesOf(await readFrame(fixture('period-starts.csv')));
    const { columns } = await readFrame(fixture(`periods.${extension}`), { columns: Object.keys(starts) });
    expect(new Set(columns.map(({ kind }) => kind))).toEqual(new Set(['time']));
    expect(await read('periods')).toEqual({
      ...starts,
      'span.left': [0, null, 2, 4],
      'span.right': [1, null, 4, 8],
      zoned: Array(4).fill(Date.UTC(2026, 0, 1)),
    });
  });
});

describe("in the user's own table", () => {
  it('structs are flattened, also in a slice', async () => {
    const file = await collect(readBatches(fixture('structs.parquet')));
    expect(valuesOf(frameFromArrow(new Table(file)))).toEqual(STRUCTS);
    const x = makeVector(Float64Array.from({ length: 12 }, (_, i) => i)).data[0];
    const type = new Struct([new Field('x', new Float64())]);
    const nullBitmap = Uint8Array.of(0xff, 0b1101);
    const table = new Table({
      s: new Vector([makeData({ type, length: 12, nullCount: 1, nullBitmap, children: [x] })]),
    });
    const [frame] = await collect(of(table.slice(7, 11)).pipe(toFrames()));
    expect(valuesOf(frame)).toEqual({ 's.x': [7, 8, null, 10] });
    expect([...samplesFromArrow(table.slice(8), { columns: ['s.x'], missing: 'drop' }).data]).toEqual([
      8, 10, 11,
    ]);
  });

  it('names may repeat, and periods are times', () => {
    const onNotice = vi.fn();
    expect(valuesOf(frameFromArrow(tableFromIPC(fixtureBytes('repeats.arrow')), { onNotice }))).toEqual(
      REPEATS,
    );
    expect(onNotice.mock.calls.map(([{ code }]) => code)).toEqual(['duplicate-name', 'duplicate-name']);
    const { M } = valuesOf(frameFromArrow(tableFromIPC(fixtureBytes('periods.arrow'))));
    expect(M).toEqual([Date.UTC(1969, 10), null, Date.UTC(2024, 1), Date.UTC(2026, 0)]);
  });

  it('a period of an unknown frequency is left out', () => {
    const table = tableFromIPC(fixtureBytes('periods.arrow')).select(['M']);
    table.batches[0].data.type.children[0].metadata.set('ARROW:extension:metadata', '{"freq": "SM"}');
    expect(() => frameFromArrow(table, { columns: ['M'] })).toThrow(/unsupported type pandas.period .*SM/);
  });
});

it('periods that pandas holds as categories are times', async () => {
  expect(valuesOf(await readFrame(fixture('coded-periods.feather')))).toEqual({
    coded: [Date.UTC(1969, 10), null, Date.UTC(2024, 1), Date.UTC(2026, 0)],
  });
});
