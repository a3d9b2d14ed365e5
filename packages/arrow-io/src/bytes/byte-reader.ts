import { CHUNK_BYTES, type Input } from './input.js';

/** A pipe has to deliver this much before more is allocated on the word of a declared length. */
const TRUSTED_BYTES = 2 ** 24;

export function joinBytes(parts: readonly Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let position = 0;
  for (const part of parts) {
    joined.set(part, position);
    position += part.length;
  }
  return joined;
}

export const int32At = (bytes: Uint8Array, position = 0): number =>
  bytes[position] | (bytes[position + 1] << 8) | (bytes[position + 2] << 16) | (bytes[position + 3] << 24);

/** Whether `bytes` start with `signature`, which has one character for each byte. */
export const startsWith = (bytes: Uint8Array, signature: string): boolean =>
  [...signature].every((character, i) => bytes[i] === character.charCodeAt(0));

/** Reads an input in order, hiding how it was chunked. It never waits for more bytes than were asked for. */
export class ByteReader {
  position = 0;
  #unread: Uint8Array = new Uint8Array(0);
  #ended = false;

  constructor(
    readonly input: Input,
    /** Tells the user how many bytes have been read. */
    readonly report: (bytes: number) => void,
  ) {}

  async #next(): Promise<Uint8Array | undefined> {
    const chunk = this.#ended ? undefined : await this.input.next(this.position + this.#unread.length);
    this.#ended = chunk === undefined;
    return chunk;
  }

  /** The next `length` bytes, or fewer at the end, left unread. */
  async peek(length: number): Promise<Uint8Array> {
    while (this.#unread.length < length && !this.#ended) {
      // Copied first, since a source may fill the same buffer again.
      const kept = this.#unread.slice();
      const chunk = (await this.#next()) ?? new Uint8Array(0);
      this.#unread = kept.length > 0 ? joinBytes([kept, chunk]) : chunk;
    }
    return this.#unread.subarray(0, length);
  }

  /** Whatever has arrived, up to `most` bytes, valid until the next call. Empty at the end. */
  async some(most: number): Promise<Uint8Array> {
    if (this.#unread.length === 0) await this.peek(1);
    const bytes = this.#unread.subarray(0, most);
    this.#unread = this.#unread.subarray(bytes.length);
    this.position += bytes.length;
    return bytes;
  }

  /** Only for a file. */
  skip(length: number): void {
    this.#unread = this.#unread.subarray(length);
    this.position += length;
  }

  /** The next `length` bytes, or fewer at the end, in an aligned buffer of their own. */
  async read(length: number): Promise<Uint8Array> {
    const { file } = this.input;
    if (file && length > CHUNK_BYTES) {
      // Straight from the file, which saves a copy.
      const direct = await file.read(this.position, length);
      this.skip(direct.length);
      return direct;
    }
    let bytes = new Uint8Array(Math.min(length, TRUSTED_BYTES));
    for (let filled = 0; filled < length;) {
      const part = await this.some(length - filled);
      if (part.length === 0) return bytes.subarray(0, filled);
      if (filled + part.length > bytes.length) {
        const larger = new Uint8Array(Math.min(length, 4 * (filled + part.length)));
        larger.set(bytes);
        bytes = larger;
      }
      bytes.set(part, filled);
      filled += part.length;
    }
    return bytes;
  }
}
