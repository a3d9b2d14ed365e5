import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { readFrame as readPortably } from '../src/index.js';
import { readFrame, readSamples } from '../src/node.js';
import { chunked, failure, fixture, fixtureBytes, utf8, valuesOf } from './helpers.js';

const read = async (name: string, options = {}) => valuesOf(await readFrame(fixture(name), options));
const range = (length: number) => Array.from({ length }, (_, i) => i);
const PAGED = ['none', 'gzip', 'brotli', 'lz4', 'v2']
  .map((kind) => `paged-${kind}.parquet`)
  .concat('paged-polars.arrow');

describe('binary formats', () => {
  it.each([
    'polars-lz4.arrow',
    'polars.arrow',
    'polars.parquet',
    'pyarrow-lz4.feather',
    'pyarrow-zstd.arrows',
    'pyarrow.parquet',
  ])('reads %s as plain.arrow, from a path, a pipe or gzip', async (name) => {
    const [expected, bytes] = [await read('plain.arrow'), fixtureBytes(name)];
    expect(await read(name)).toEqual(expected);
    expect(valuesOf(await readPortably(chunked(bytes, [1, 997])))).toEqual(expected);
    expect(valuesOf(await readFrame(gzipSync(bytes)))).toEqual(expected);
    expect(await readSamples(fixture(name), { missing: 'drop' })).toEqual(
      await readSamples(fixture('plain.arrow'), { missing: 'drop' }),
    );
  });

  it('reads each Parquet type as its Arrow twin', async () => {
    const expected = await read('types.arrows', { exclude: ['dictionary'] });
    expect(await read('types.parquet')).toEqual(expected);
    expect(await read('int96.parquet')).toEqual({ timestamp_ns: expected.timestamp_ns });
  });

  it.each(PAGED)('reads %s, whose lists start with nulls', async (name) => {
    expect(await read(name)).toEqual({
      n: range(200).map((i) => (i % 7 ? i * i : null)),
      x: range(200).map((i) => i / 4),
      word: range(200).map((i) => `w${i % 5}`),
      list: range(200).map((i) => (i < 70 || i % 9 === 0 ? [null, null, null] : [i, null, -i])),
    });
    await expect(readSamples(fixture(name), { columns: ['list'] })).rejects.toThrow(/"list" at row 0/);
  });

  it("follows linked LZ4 blocks, and takes pandas' index only if asked", async () => {
    expect((await read('linked-blocks.feather')).a).toEqual(range(20_000).map((i) => i % 10));
    expect(await read('index.parquet')).toEqual({ a: [1, 2, 3] });
    expect(await read('index.parquet', { columns: ['__index_level_0__'] })).toEqual({
      __index_level_0__: [7, 3, 9],
    });
  });

  it('steps over list views and run ends, and names the row of a ragged list', async () => {
    const onNotice = vi.fn();
    expect(await read('odd.arrow', { exclude: ['ragged'], onNotice })).toEqual({ a: [1, 2, 3] });
    expect(JSON.stringify(onNotice.mock.calls)).toMatch(/ListView.*RunEndEncoded/);
    await expect(read('odd.arrow')).rejects.toMatchObject(
      failure('dimension-mismatch', /"ragged" .* at row 2/),
    );
  });

  it('reads NumPy arrays of every type and order', async () => {
    const expected = { data: Float64Array.from(range(44 * 12), (i) => i % 12), dims: 6, rows: 88 };
    expect(await readSamples(fixture('matrices.npy'))).toEqual(expected);
    expect(await readSamples(chunked(fixtureBytes('matrices.npy'), [3]))).toEqual(expected);
    expect(await read('wide.npy')).toEqual({ embedding: [range(40), range(80).slice(40)] });
    expect(await read('flags.npy')).toEqual({ column1: [1, 0] });
    expect([...(await readSamples(fixture('complex.npy'))).data]).toEqual(range(9).slice(1));
    await expect(read('objects.npy')).rejects.toThrow(/pickled/);
  });

  it('round-trips gzip members, split anywhere, through any chunks', async () => {
    const sizes = fc.array(fc.integer({ min: 1, max: 50 }), { minLength: 1 });
    const property = fc.asyncProperty(
      fc.array(fc.nat(), { minLength: 1 }),
      fc.nat(40),
      sizes,
      async (a, split, chunks) => {
        const text = utf8(`a\n${a.join('\n')}\n`);
        const members = Buffer.concat([gzipSync(text.subarray(0, split)), gzipSync(text.subarray(split))]);
        expect(valuesOf(await readFrame(chunked(members, chunks)))).toEqual({ a });
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it('refuses a wrong gzip checksum, and a bomb', async () => {
    const bytes = gzipSync(fixtureBytes('wide.npy'));
    bytes[bytes.length - 6] ^= 1;
    await expect(readFrame(bytes)).rejects.toThrow(/gzip data at byte \d+/);
    const bomb = Buffer.concat([gzipSync('PAR1\x15'), ...Array(400).fill(gzipSync(new Uint8Array(2 ** 20)))]);
    await expect(readPortably(bomb)).rejects.toMatchObject(failure('too-large', /expands to/));
  }, 20_000);

  const inputs = [
    ...PAGED,
    'types.parquet',
    'polars-lz4.arrow',
    'odd.arrow',
    'wide.npy',
    'complex.npy',
    'wide.npy.zst',
  ].map(fixtureBytes);
  const input = fc.constantFrom(...inputs, new Uint8Array(gzipSync(inputs[0])));

  it('reads Zstandard around a format', async () =>
    expect(await read('wide.npy.zst')).toEqual(await read('wide.npy')));

  it('never takes a cut input for a whole one', async () => {
    const property = fc.asyncProperty(input, fc.noBias(fc.nat()), async (bytes, at) => {
      const cut = bytes.subarray(0, 6 + (at % (bytes.length - 6)));
      await expect(readFrame(cut, { name: 'cut' })).rejects.toMatchObject(
        failure('invalid-input', /^cut .*byte \d+/),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('answers damage with a frame or its own error', async () => {
    const damage = fc.noBias(fc.tuple(input, fc.nat(), fc.nat(255)));
    const property = fc.asyncProperty(damage, async ([bytes, at, byte]) => {
      await readFrame(bytes.with(at % bytes.length, byte)).catch((error) => {
        if (error.name !== 'MongeflowError') throw error;
      });
    });
    await fc.assert(property, { seed: 1, numRuns: 250, endOnFailure: true });
  }, 20_000);
});
