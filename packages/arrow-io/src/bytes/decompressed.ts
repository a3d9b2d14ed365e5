import { MongeflowError } from '@mongeflow/base';
import { FREE_EXPANSION_BYTES, inMebibytes, MAX_EXPANSION_RATIO } from '../limits.js';
import { ByteReader } from './byte-reader.js';

export type Decompressor = (bytes: ByteReader) => AsyncGenerator<Uint8Array>;

/** Refuses a `total` that is out of proportion to the stored bytes that gave it. */
export function checkExpansion(name: string, total: number, storedBytes: number): void {
  if (total <= FREE_EXPANSION_BYTES + MAX_EXPANSION_RATIO * storedBytes) return;
  throw new MongeflowError(
    'too-large',
    `${name} expands to ${inMebibytes(total)} by byte ${storedBytes}; expected at most ` +
      `${inMebibytes(FREE_EXPANSION_BYTES)} plus ${MAX_EXPANSION_RATIO} times its size. If you trust it, decompress it first`,
  );
}

/**
 * What lies inside compressed bytes. Its size is limited in proportion to the `stored` bytes read so far, so that
 * a live stream may go on for ever. Progress is told in stored bytes too. Nothing is given until `aheadBytes` are
 * expanded, or all is and has passed its checksum.
 */
export function decompressed(
  bytes: ByteReader,
  decompress: Decompressor,
  stored: ByteReader,
  aheadBytes = 0,
): ByteReader {
  const { name, openSpool, onExpansion, close } = bytes.input;
  const chunks = decompress(bytes);
  const held: Uint8Array[] = [];
  let total = 0;

  async function expand(): Promise<Uint8Array | undefined> {
    const { done, value } = await chunks.next();
    if (done) return void stored.report(stored.position);
    total += value.length;
    onExpansion?.(value.length);
    checkExpansion(name, total, stored.position);
    return value;
  }

  async function next(): Promise<Uint8Array | undefined> {
    for (let chunk; total < aheadBytes && (chunk = await expand());)
      if (chunk.length > 0) held.push(chunk.slice());
    return held.shift() ?? expand();
  }
  return new ByteReader({ name, next, openSpool, onExpansion, close }, () => stored.report(stored.position));
}
