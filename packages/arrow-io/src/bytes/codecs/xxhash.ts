import type { XXHashAPI } from 'xxhash-wasm';

export type Xxhash = XXHashAPI;

/** The library's memory grows to the largest piece that it is given, and never shrinks. */
const PIECE_BYTES = 2 ** 17;

let loading: Promise<Xxhash> | undefined;

/** The checksums of LZ4 and Zstandard frames, loaded on first use. */
export const loadXxhash = (): Promise<Xxhash> =>
  (loading ??= import('xxhash-wasm').then(({ default: instantiate }) => instantiate()));

/** As a signed word. */
export function xxhash32(xxhash: Xxhash, bytes: Uint8Array): number {
  const hash = xxhash.create32();
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) hash.update(bytes.subarray(at, at + PIECE_BYTES));
  return hash.digest() | 0;
}
