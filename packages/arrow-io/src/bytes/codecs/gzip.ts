import {
  Z_BUF_ERROR,
  Z_OK,
  Z_STREAM_END,
  Z_SYNC_FLUSH,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateReset,
  ZStream,
} from 'pako';
import type { ByteReader } from '../byte-reader.js';
import { damaged, truncated } from '../faults.js';
import { CHUNK_BYTES } from '../input.js';

/** zlib's way to ask for gzip with the largest window. */
const GZIP_WINDOW_BITS = 16 + 15;

/**
 * The data of each gzip member in turn, in chunks that are valid until the next. A browser's `DecompressionStream`
 * stops at the second member, and cannot be held to one chunk of output.
 */
export async function* gunzip(bytes: ByteReader): AsyncGenerator<Uint8Array> {
  const { name } = bytes.input;
  const stream = new ZStream();
  zlibInflateInit2(stream, GZIP_WINDOW_BITS);
  stream.output = new Uint8Array(CHUNK_BYTES);
  let isBetweenMembers = false;
  for (let chunk; (chunk = await bytes.some(CHUNK_BYTES)).length > 0;) {
    Object.assign(stream, { input: chunk, next_in: 0, avail_in: chunk.length });
    do {
      if (isBetweenMembers) {
        // Block devices and archivers pad with zeros.
        for (; chunk[stream.next_in] === 0; stream.next_in++) stream.avail_in--;
        if (stream.avail_in === 0) break;
        zlibInflateReset(stream);
      }
      Object.assign(stream, { next_out: 0, avail_out: CHUNK_BYTES });
      const status = zlibInflate(stream, Z_SYNC_FLUSH);
      isBetweenMembers = status === Z_STREAM_END;
      if (!isBetweenMembers && status !== Z_OK && status !== Z_BUF_ERROR)
        throw damaged(name, 'gzip data', bytes.position - stream.avail_in, stream.msg);
      yield stream.output.subarray(0, stream.next_out);
    } while (stream.avail_in > 0 || stream.avail_out === 0);
  }
  if (!isBetweenMembers) throw truncated(name, bytes.position, 'within its gzip data');
}
