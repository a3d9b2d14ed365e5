import { readFileSync } from 'node:fs';
import { tableFromArrays, tableFromIPC, tableToIPC } from 'apache-arrow';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { readFrame, readSamples } from '../src/node.js';
import { chunked, failure, fixture, fixtureBytes, valuesOf } from './helpers.js';

const plain = tableFromIPC(fixtureBytes('plain.arrow'));
const INPUTS = {
  'a file from pyarrow': fixtureBytes('plain.arrow'),
  'a file from polars': fixtureBytes('polars.arrow'),
  'a file whose schema is in the footer alone': tableToIPC(plain, 'file'),
  'a stream': tableToIPC(plain, 'stream'),
};
const small = tableFromArrays({ a: Float64Array.of(1, 2), b: ['x', 'y'] });

describe('Arrow IPC', () => {
  it.each(Object.entries(INPUTS))('reads %s alike, whole or in any chunks', async (_, bytes) => {
    const expected = valuesOf(await readFrame(fixture('plain.arrow')));
    expect(valuesOf(await readFrame(bytes))).toEqual(expected);
    for (const sizes of [[1], [3, 8, 1021], [65536]])
      expect(valuesOf(await readFrame(chunked(bytes, sizes)))).toEqual(expected);
  });

  it('reads a file whose dictionary follows its batches, as polars streams it', async () => {
    const expected = { label: ['a', 'b', 'a'] };
    expect(valuesOf(await readFrame(fixture('polars-sink.arrow')))).toEqual(expected);
    expect(valuesOf(await readFrame(chunked(fixtureBytes('polars-sink.arrow'), [5])))).toEqual(expected);
  });

  it('reads real flights as apache-arrow does', async () => {
    const url = new URL('../../../node_modules/vega-datasets/data/flights-200k.arrow', import.meta.url);
    const { data, rows } = await readSamples(url, { columns: ['distance', 'delay'] });
    const last = tableFromIPC(readFileSync(url)).get(199_999)!;
    expect([rows, ...data.slice(-2)]).toEqual([200_000, last.distance, last.delay]);
  });

  it('reads batches that are larger than a chunk', async () => {
    const a = Float64Array.from({ length: 40_001 }, (_, i) => i);
    const large = tableFromArrays({ a });
    const { data } = await readSamples(tableToIPC(large.concat(large)));
    expect(data.length).toBe(2 * a.length);
    expect(data.findIndex((value, i) => value !== i % a.length)).toBe(-1);
  });

  it('reads streams that follow one another', async () => {
    const bytes = tableToIPC(small);
    expect(valuesOf(await readFrame(Buffer.concat([bytes, bytes]))).a).toEqual([1, 2, 1, 2]);
  });

  it.each(['stream', 'file'] as const)('never takes a cut %s for a whole one', async (format) => {
    const bytes = tableToIPC(small, format);
    for (let end = 6; end < bytes.length; end++) {
      for (const source of [bytes.subarray(0, end), chunked(bytes.subarray(0, end), [64])]) {
        const onNotice = vi.fn();
        const result = await readFrame(source, { name: 'cut', onNotice }).catch((error) => error);
        if (onNotice.mock.calls.length > 0)
          expect([format, onNotice.mock.calls[0][0].code]).toEqual(['stream', 'no-end-marker']);
        else expect(result).toMatchObject(failure('invalid-input', /^cut .*byte \d+/));
      }
    }
  });

  it('answers damage with a frame or its own error', async () => {
    const inputs = [
      fixtureBytes('types.arrows'),
      tableToIPC(small, 'file'),
      fixtureBytes('polars-sink.arrow'),
    ];
    const damage = fc.tuple(fc.constantFrom(...inputs), fc.nat(), fc.nat(255), fc.boolean());
    const property = fc.asyncProperty(fc.noBias(damage), async ([input, at, byte, piped]) => {
      const bytes = input.with(at % input.length, byte);
      await readFrame(piped ? chunked(bytes, [4096]) : bytes).catch((error) => {
        if (error.name !== 'MongeflowError') throw error;
      });
    });
    await fc.assert(property, { seed: 1, numRuns: 600, endOnFailure: true });
  });

  it('refuses oversized messages', async () => {
    await expect(readFrame(Int32Array.of(-1, 2 ** 30))).rejects.toMatchObject(failure('too-large', /byte 0/));
  });
});
