import { int32At, startsWith } from '../bytes/byte-reader.js';
import { truncated } from '../bytes/faults.js';
import type { RandomAccess } from '../bytes/input.js';
import { MAX_METADATA_BYTES } from '../limits.js';
import { checkLength, decoding } from './messages.js';
import { decodeFooter, type Footer } from './metadata.js';

/** The first and the last bytes of the Arrow IPC file format. */
export const FILE_MAGIC = 'ARROW1';
const TRAILER_BYTES = 4 + FILE_MAGIC.length;

/** The index at the end of a file. It reads nothing before `start`. */
export async function readFooter(file: RandomAccess, start: number, name: string): Promise<Footer> {
  const end = file.size - TRAILER_BYTES;
  const trailer = end >= start ? await file.read(end, TRAILER_BYTES) : new Uint8Array(0);
  if (!startsWith(trailer.subarray(4), FILE_MAGIC) || end - int32At(trailer) < start)
    throw truncated(name, file.size, 'without the footer that closes an Arrow file');
  const length = checkLength(int32At(trailer), MAX_METADATA_BYTES, name, end);
  const encoded = await file.read(end - length, length);
  return decoding(name, end - length, () => decodeFooter(encoded));
}
