import { gzipSync } from 'node:zlib';
import { expect, it, vi } from 'vitest';
import { readFrame } from '../src/index.js';
import { readBatches } from '../src/rx.js';
import { chunked, failure, fixtureBytes, utf8, valuesOf } from './helpers.js';

const flipped = (bytes: Uint8Array, at: number) => bytes.with(at, bytes[at] ^ (1 << (at % 8)));
const after = (bytes: Uint8Array, mark: string) =>
  Buffer.from(bytes).indexOf(mark, 0, 'latin1') + mark.length;
const ZSTD = '\x28\xb5\x2f\xfd';

it.each([
  ['checked-pages.parquet', 'PAR1', 30, 320],
  ['checked.csv.zst', ZSTD, 6, 350],
  ['checked-zstd.arrows', ZSTD, 6, 120],
  ['checked-zstd.parquet', ZSTD, 6, 120],
])('a flipped bit in %s gives no wrong row', async (name, mark, from, to) => {
  const bytes = fixtureBytes(name);
  const sound = await readFrame(bytes);
  expect(sound.rows).toBe(40);
  let caught = 0;
  for (let at = after(bytes, mark) + from; at < after(bytes, mark) + to; at++) {
    const onBatch = vi.fn();
    const error = await readBatches(chunked(flipped(bytes, at), [64]))
      .forEach(onBatch)
      .catch((thrown) => thrown);
    // A few bits of a frame mean nothing.
    if (!error) expect(await readFrame(flipped(bytes, at))).toEqual(sound);
    else {
      expect(error).toMatchObject(failure('invalid-input', /damaged/));
      expect(onBatch).not.toHaveBeenCalled();
      if (/checksum does not match/.test(error.message)) caught++;
    }
  }
  expect(caught).toBeGreaterThan(20);
});

it('gives no row of a compressed file before its checksum', async () => {
  const bytes = gzipSync(`a\n${'1\n'.repeat(200_000)}`, { level: 0 });
  const onBatch = vi.fn();
  bytes[bytes.indexOf('1\n1\n1')] ^= 2;
  await expect(readBatches(bytes).forEach(onBatch)).rejects.toThrow(/damaged/);
  expect(onBatch).not.toHaveBeenCalled();
});

it('checks each Zstandard frame by itself, and passes over skippable ones', async () => {
  const frame = fixtureBytes('checked.csv.zst');
  const skippable = Buffer.concat([Buffer.from([0x50, 0x2a, 0x4d, 0x18, 2, 0, 0, 0]), utf8('..')]);
  const { x } = valuesOf(await readFrame(frame));
  expect(valuesOf(await readFrame(Buffer.concat([skippable, frame, frame]), { onBadRow: 'skip' }))).toEqual({
    x: [...x, ...x],
  });
  await expect(readFrame(Buffer.concat([frame, flipped(frame, frame.length - 1)]))).rejects.toThrow(
    /checksum/,
  );
});
