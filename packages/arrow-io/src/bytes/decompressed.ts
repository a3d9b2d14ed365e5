import { MongeflowError } from '@mongeflow/base';
import { FREE_EXPANSION_BYTES, inMebibytes, MAX_EXPANSION_RATIO } from '../limits.js';
import { ByteReader } from './byte-reader.js';

export type Decompressor = (bytes: ByteReader) => AsyncGenerator<Uint8Array>;

/**
 * What lies inside compressed bytes. Its size is limited in proportion to the `stored` bytes read so far, so that
 * a live stream may go on for ever. Progress is told in stored bytes too.
 */
export function decompressed(bytes: ByteReader, decompress: Decompressor, stored: ByteReader): ByteReader {
  const { name, openSpool, onExpansion, close } = bytes.input;
  const chunks = decompress(bytes);
  let total = 0;

  async function next(): Promise<Uint8Array | undefined> {
    const { done, value } = await chunks.next();
    if (done) return void stored.report(stored.position);
    total += value.length;
    onExpansion?.(value.length);
    if (total <= FREE_EXPANSION_BYTES + MAX_EXPANSION_RATIO * stored.position) return value;
    throw new MongeflowError(
      'too-large',
      `${name} expands to ${inMebibytes(total)} by byte ${stored.position}; expected at most ` +
        `${inMebibytes(FREE_EXPANSION_BYTES)} plus ${MAX_EXPANSION_RATIO} times its size. If you trust it, decompress it first`,
    );
  }
  return new ByteReader({ name, next, openSpool, onExpansion, close }, () => stored.report(stored.position));
}
