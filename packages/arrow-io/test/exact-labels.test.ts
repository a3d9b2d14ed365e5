import { tableFromArrays, tableToIPC } from 'apache-arrow';
import { expect, it } from 'vitest';
import { readBatches, readFrame } from '../src/node.js';
import { toFrames } from '../src/rx.js';
import { collect, fixture, valuesOf } from './helpers.js';

const keys = [1n, 2n, 3n].map((step) => 2n ** 60n + step);

it.each([
  ['<i8', 'False', keys.flatMap((key) => [key, -1n]), -1],
  ['<i8', 'True', [...keys, -1n, -1n, -1n], -1],
  ['<u8', 'False', keys.flatMap((key) => [key, -1n]), 2 ** 64],
])('keeps every digit of NumPy labels: %s, Fortran order %s', async (dtype, order, values, other) => {
  const header = `{'descr': '${dtype}', 'fortran_order': ${order}, 'shape': (3, 2), }`.padEnd(118);
  const bytes = Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\0\x76\0${header}`, 'latin1'),
    new Uint8Array(BigInt64Array.from(values).buffer),
  ]);
  expect(valuesOf(await readFrame(bytes, { categories: ['column1'] }))).toEqual({
    column1: keys.map(String),
    column2: [other, other, other],
  });
});

it('applies categories in the batches of readBatches', async () => {
  const bytes = tableToIPC(tableFromArrays({ key: BigInt64Array.from(keys) }));
  const [frame] = await collect(readBatches(bytes, { categories: ['key'] }).pipe(toFrames()));
  expect(valuesOf(frame).key).toEqual(keys.map(String));
});

it("keeps every digit of Parquet's decimals and unsigned integers", async () => {
  const frame = await readFrame(fixture('long-keys.parquet'), { categories: ['decimal', 'uint64', 'cents'] });
  expect(valuesOf(frame)).toEqual({
    decimal: keys.map(String),
    uint64: keys.map(String),
    cents: ['-0.05', null, '3'],
  });
});
