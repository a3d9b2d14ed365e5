import { int32At } from '../byte-reader.js';
import { type Xxhash, xxhash32 } from './xxhash.js';

// pyarrow links a frame's blocks and polars checksums them. lz4js misreads the checksums, and
// hyparquet-compressors cannot follow the links.

const FRAME_MAGIC = 0x184d2204;
const [HAS_CONTENT_CHECKSUM, HAS_CONTENT_SIZE, HAS_BLOCK_CHECKSUMS] = [4, 8, 16];
const MAX_RATIO = 255;
const MIN_MATCH = 4;
/** Below this many bytes, a loop beats a call. */
const SHORT_COPY = 32;

/** Writes a block's runs of literals and matches from `filled` on, and gives where they end. */
function expandBlock(block: Uint8Array, output: Uint8Array, filled: number): number {
  for (let at = 0; ;) {
    const token = block[at++];
    let literals = token >> 4;
    if (literals === 15)
      do literals += block[at];
      while (block[at++] === 255);
    if (!(at + literals <= block.length && filled + literals <= output.length))
      throw new Error('an LZ4 block overruns');
    if (literals < SHORT_COPY) for (let i = 0; i < literals; i++) output[filled + i] = block[at + i];
    else output.set(block.subarray(at, at + literals), filled);
    at += literals;
    filled += literals;
    if (at === block.length) return filled;

    const distance = block[at++] | (block[at++] << 8);
    let length = (token & 15) + MIN_MATCH;
    if ((token & 15) === 15)
      do length += block[at];
      while (block[at++] === 255);
    const end = filled + length;
    if (!(distance > 0 && distance <= filled && end <= output.length))
      throw new Error('an LZ4 match lies outside its data');
    for (; filled < end; filled++) output[filled] = output[filled - distance];
  }
}

function expandFrame(frame: Uint8Array, output: Uint8Array, xxhash: Xxhash): number {
  if (int32At(frame) !== FRAME_MAGIC) throw new Error('expected an LZ4 frame');
  const flags = frame[4];
  let at = flags & HAS_CONTENT_SIZE ? 15 : 7;
  const nextWord = (): number => int32At(frame, (at += 4) - 4);
  function verify(bytes: Uint8Array): void {
    if (nextWord() !== xxhash32(xxhash, bytes)) throw new Error('an LZ4 checksum does not match');
  }
  let filled = 0;
  for (let size; (size = nextWord()) !== 0;) {
    const block = frame.subarray(at, (at += size & 0x7fffffff));
    if (flags & HAS_BLOCK_CHECKSUMS) verify(block);
    // The top bit marks a block that is stored as it is.
    if (size < 0) output.set(block, filled);
    filled = size < 0 ? filled + block.length : expandBlock(block, output, filled);
  }
  if (flags & HAS_CONTENT_CHECKSUM) verify(output);
  return filled;
}

export function decompressLz4Frame(frame: Uint8Array, length: number, xxhash: Xxhash): Uint8Array {
  if (length > MAX_RATIO * frame.length)
    throw new Error(`${frame.length} bytes of LZ4 cannot hold ${length}`);
  const output = new Uint8Array(length);
  const filled = expandFrame(frame, output, xxhash);
  if (filled !== length) throw new Error(`LZ4 data holds ${filled} bytes; expected ${length}`);
  return output;
}
