import { Decompress } from 'fzstd';
import { inMebibytes, MAX_ZSTD_WINDOW_BYTES } from '../../limits.js';
import { type ByteReader, int32At, joinBytes, startsWith } from '../byte-reader.js';
import { decodingOf, truncated } from '../faults.js';

export const ZSTD_MAGIC = '\x28\xb5\x2f\xfd';
const [HAS_CHECKSUM, IS_SINGLE_SEGMENT] = [4, 32];
const SKIPPABLE_MAGIC = 0x184d2a5;
const RUN_BLOCK = 1;

const decoding = decodingOf('Zstandard data');

const sizeFieldBytes = (flags: number): number => [flags & IS_SINGLE_SEGMENT ? 1 : 0, 2, 4, 8][flags >> 6];
const headerBytes = (flags: number): number =>
  (flags & IS_SINGLE_SEGMENT ? 5 : 6) + [0, 1, 2, 4][flags & 3] + sizeFieldBytes(flags);

/** The library allocates whatever window a frame's header asks for. */
function checkHeader(frame: Uint8Array): void {
  if (!startsWith(frame, ZSTD_MAGIC)) throw new Error('expected a Zstandard frame');
  const flags = frame[4];
  const size = frame.subarray(headerBytes(flags) - sizeFieldBytes(flags), headerBytes(flags));
  const window =
    flags & IS_SINGLE_SEGMENT
      ? size.reduceRight((sum, byte) => sum * 256 + byte, 0)
      : 2 ** (10 + (frame[5] >> 3));
  if (window > MAX_ZSTD_WINDOW_BYTES)
    throw new Error(
      `its window is ${inMebibytes(window)}; expected at most ${inMebibytes(MAX_ZSTD_WINDOW_BYTES)}`,
    );
}

/** Memory is taken as the data comes, and not on the word of `length`. */
export function decompressZstd(frame: Uint8Array, length: number): Uint8Array {
  checkHeader(frame);
  const parts: Uint8Array[] = [];
  let filled = 0;
  new Decompress((part) => {
    if ((filled += part.length) > length)
      throw new Error(`Zstandard data holds more than its ${length} bytes`);
    parts.push(part);
  }).push(frame, true);
  if (filled < length) throw new Error(`Zstandard data holds ${filled} bytes; expected ${length}`);
  return joinBytes(parts);
}

/** Feeds the library one block at a time, since it expands at once all that it is given. */
export async function* unzstd(bytes: ByteReader): AsyncGenerator<Uint8Array> {
  const { name } = bytes.input;
  async function take(length: number): Promise<Uint8Array> {
    const part = await bytes.read(length);
    if (part.length < length) throw truncated(name, bytes.position, 'within its Zstandard data');
    return part;
  }

  while ((await bytes.peek(1)).length > 0) {
    const magic = await take(4);
    if (int32At(magic) >>> 4 === SKIPPABLE_MAGIC) {
      for (let left = int32At(await take(4)) >>> 0; left > 0;)
        left -= (await take(Math.min(left, 2 ** 16))).length;
      continue;
    }
    const [flags] = await bytes.peek(1);
    let header = joinBytes([magic, await take(headerBytes(flags) - magic.length)]);
    decoding(name, bytes.position - header.length, () => checkHeader(header));
    const parts: Uint8Array[] = [];
    const frame = new Decompress((part) => parts.push(part));
    for (let isLast = false; !isLast; header = new Uint8Array(0)) {
      const { position } = bytes;
      const prefix = await take(3);
      const word = int32At(prefix);
      isLast = (word & 1) === 1;
      const size = ((word >> 1) & 3) === RUN_BLOCK ? 1 : word >> 3;
      const block = await take(size + (isLast && flags & HAS_CHECKSUM ? 4 : 0));
      decoding(name, position, () => frame.push(joinBytes([header, prefix, block]), isLast));
      yield* parts.splice(0);
    }
  }
}
