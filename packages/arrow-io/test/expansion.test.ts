import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readFrame } from '../src/index.js';

test.each(['pyarrow-lz4.feather', 'pyarrow-zstd.arrows', 'wide.npy.zst', 'paged-gzip.parquet'])(
  'maxExpandedBytes limits %s',
  async (name) => {
    const bytes = new Uint8Array(readFileSync(new URL(`fixtures/${name}`, import.meta.url)));
    await expect(readFrame(bytes, { maxExpandedBytes: 20 })).rejects.toMatchObject({ code: 'too-large' });
    expect(await readFrame(bytes, { maxExpandedBytes: 1e8 })).toEqual(await readFrame(bytes));
  },
);

test('maxExpandedBytes is exact', async () => {
  const bytes = gzipSync(`a\n${'1\n'.repeat(499)}`);
  expect((await readFrame(bytes, { maxExpandedBytes: 1000 })).rows).toBe(499);
  await expect(readFrame(bytes, { maxExpandedBytes: 999 })).rejects.toThrow(/expected at most 999/);
});
