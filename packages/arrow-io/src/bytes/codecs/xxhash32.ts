import { int32At } from '../byte-reader.js';

const [PRIME_1, PRIME_2, PRIME_3, PRIME_4, PRIME_5] = [
  0x9e3779b1, 0x85ebca77, 0xc2b2ae3d, 0x27d4eb2f, 0x165667b1,
].map((prime) => prime | 0);

const rotate = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));
const mix = (lane: number, word: number): number =>
  Math.imul(rotate(lane + Math.imul(word, PRIME_2), 13), PRIME_1);

/** The checksum of LZ4 frames, as a signed word. */
export function xxhash32(bytes: Uint8Array): number {
  const { length } = bytes;
  const view = new DataView(bytes.buffer, bytes.byteOffset, length);
  let [a, b, c, d] = [(PRIME_1 + PRIME_2) | 0, PRIME_2, 0, -PRIME_1 | 0];
  let at = 0;
  for (; at + 16 <= length; at += 16) {
    a = mix(a, view.getInt32(at, true));
    b = mix(b, view.getInt32(at + 4, true));
    c = mix(c, view.getInt32(at + 8, true));
    d = mix(d, view.getInt32(at + 12, true));
  }
  let hash = length + (at > 0 ? rotate(a, 1) + rotate(b, 7) + rotate(c, 12) + rotate(d, 18) : PRIME_5);
  for (; at + 4 <= length; at += 4)
    hash = Math.imul(rotate(hash + Math.imul(int32At(bytes, at), PRIME_3), 17), PRIME_4);
  for (; at < length; at++) hash = Math.imul(rotate(hash + Math.imul(bytes[at], PRIME_5), 11), PRIME_1);
  hash = Math.imul(hash ^ (hash >>> 15), PRIME_2);
  hash = Math.imul(hash ^ (hash >>> 13), PRIME_3);
  return hash ^ (hash >>> 16);
}
