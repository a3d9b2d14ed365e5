import { MongeflowError } from '@mongeflow/base';
import { inMebibytes, MAX_HELD_BYTES } from '../limits.js';
import type { ByteReader } from './byte-reader.js';
import type { RandomAccess, Spool } from './input.js';

const PAGE_BYTES = 2 ** 20;

function memorySpool(name: string): Spool {
  const pages: Uint8Array[] = [];

  /** Visits each page's part of a range, with that part's place in the range. */
  function forEachPart(
    position: number,
    length: number,
    visit: (part: Uint8Array, at: number) => void,
  ): void {
    for (let at = 0; at < length;) {
      const start = (position + at) % PAGE_BYTES;
      const page = (pages[Math.floor((position + at) / PAGE_BYTES)] ??= new Uint8Array(PAGE_BYTES));
      const part = page.subarray(start, start + length - at);
      visit(part, at);
      at += part.length;
    }
  }

  return {
    async write(position, bytes) {
      if (position + bytes.length > MAX_HELD_BYTES) {
        throw new MongeflowError(
          'too-large',
          `${name} cannot be read in order, and has over ${inMebibytes(MAX_HELD_BYTES)} to hold in memory; ` +
            'read it with @mongeflow/arrow-io/node, or send an Arrow stream',
        );
      }
      forEachPart(position, bytes.length, (part, at) => part.set(bytes.subarray(at, at + part.length)));
    },
    async read(position, length) {
      const bytes = new Uint8Array(length);
      forEachPart(position, length, (part, at) => bytes.set(part, at));
      return bytes;
    },
    close: async () => void pages.splice(0),
  };
}

/**
 * Gives `read` random access to the bytes from here on, at their positions in the input. From a pipe, up to `most`
 * of them are spooled first.
 */
export async function* withRandomAccess<Item>(
  bytes: ByteReader,
  most: number,
  read: (file: RandomAccess) => AsyncIterable<Item>,
): AsyncGenerator<Item> {
  const { position: start, input } = bytes;
  if (input.file) return yield* read(input.file);
  const spool = (await input.openSpool?.()) ?? memorySpool(input.name);
  try {
    for (let left = most; left > 0;) {
      const chunk = await bytes.some(left);
      if (chunk.length === 0) break;
      await spool.write(bytes.position - chunk.length - start, chunk);
      bytes.report(bytes.position);
      left -= chunk.length;
    }
    const size = bytes.position;
    yield* read({
      size,
      read: (position, length) =>
        spool.read(position - start, Math.max(0, Math.min(length, size - position))),
    });
  } finally {
    await spool.close();
  }
}
