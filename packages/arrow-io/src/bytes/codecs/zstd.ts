import { Decompress } from 'fzstd';
import { inMebibytes, MAX_ZSTD_WINDOW_BYTES } from '../../limits.js';
import { type ByteReader, int32At, joinBytes, startsWith } from '../byte-reader.js';
import { decodingOf, truncated } from '../faults.js';
import { loadXxhash, type Xxhash } from './xxhash.js';

export const ZSTD_MAGIC = '\x28\xb5\x2f\xfd';
/** pzstd starts with a frame that holds no data. */
export const ZSTD_SKIPPABLE_MAGIC = '\x50\x2a\x4d\x18';
const [HAS_CHECKSUM, IS_SINGLE_SEGMENT] = [4, 32];
const SKIPPABLE_MAGIC = 0x184d2a5;
const RUN_BLOCK = 1;
const [BLOCK_PREFIX_BYTES, CHECKSUM_BYTES] = [3, 4];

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

/** Feeds the library a frame one block at a time, since it expands at once all that it is given. */
class FrameDecoder {
  isDone = false;
  #unsent: Uint8Array;
  readonly #parts: Uint8Array[] = [];
  readonly #stream = new Decompress((part) => this.#parts.push(part));
  /** The library skips a frame's checksum. */
  readonly #hash: ReturnType<Xxhash['create64']> | undefined;

  constructor(header: Uint8Array, xxhash: Xxhash) {
    checkHeader((this.#unsent = header));
    this.#hash = header[4] & HAS_CHECKSUM ? xxhash.create64() : undefined;
  }

  /** The length of the block that starts so, with its prefix and, after the last, the frame's checksum. */
  blockBytes(prefix: Uint8Array): number {
    const word = int32At(prefix.subarray(0, BLOCK_PREFIX_BYTES));
    const size = ((word >> 1) & 3) === RUN_BLOCK ? 1 : word >> 3;
    return BLOCK_PREFIX_BYTES + size + (word & 1 && this.#hash ? CHECKSUM_BYTES : 0);
  }

  expand(block: Uint8Array): Uint8Array[] {
    this.isDone = (block[0] & 1) === 1;
    this.#stream.push(this.#unsent.length > 0 ? joinBytes([this.#unsent, block]) : block, this.isDone);
    this.#unsent = new Uint8Array(0);
    const parts = this.#parts.splice(0);
    if (!this.#hash) return parts;
    for (const part of parts) this.#hash.update(part);
    if (!this.isDone) return parts;
    if (Number(BigInt.asIntN(32, this.#hash.digest())) === int32At(block, block.length - CHECKSUM_BYTES))
      return parts;
    throw new Error('a Zstandard checksum does not match');
  }
}

/** Memory is taken as the data comes, and not on the word of `length`. */
export function decompressZstd(frames: Uint8Array, length: number, xxhash: Xxhash): Uint8Array {
  const parts: Uint8Array[] = [];
  let [at, filled] = [0, 0];
  function take(count: number): Uint8Array {
    if (at + count > frames.length) throw new Error('Zstandard data ends within a frame');
    return frames.subarray(at, (at += count));
  }
  while (at < frames.length) {
    if (int32At(frames, at) >>> 4 === SKIPPABLE_MAGIC) {
      take(int32At(take(8), 4) >>> 0);
      continue;
    }
    const frame = new FrameDecoder(take(headerBytes(frames[at + 4])), xxhash);
    while (!frame.isDone) {
      for (const part of frame.expand(take(frame.blockBytes(frames.subarray(at))))) {
        if ((filled += part.length) > length)
          throw new Error(`Zstandard data holds more than its ${length} bytes`);
        parts.push(part);
      }
    }
  }
  if (filled < length) throw new Error(`Zstandard data holds ${filled} bytes; expected ${length}`);
  return joinBytes(parts);
}

/** The data of each frame in turn. */
export async function* unzstd(bytes: ByteReader): AsyncGenerator<Uint8Array> {
  const { name } = bytes.input;
  const xxhash = await loadXxhash();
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
    const header = joinBytes([magic, await take(headerBytes(flags) - magic.length)]);
    const frame = decoding(name, bytes.position - header.length, () => new FrameDecoder(header, xxhash));
    while (!frame.isDone) {
      const { position } = bytes;
      const block = await take(frame.blockBytes(await bytes.peek(BLOCK_PREFIX_BYTES)));
      yield* decoding(name, position, () => frame.expand(block));
    }
  }
}
