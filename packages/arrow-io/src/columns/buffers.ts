import type { Data, Dictionary } from 'apache-arrow';

// Slicing Arrow data moves its values and offsets, but not its bitmaps: only those are indexed with `offset`.

/** Thrown where a column's buffers contradict each other. The caller knows which column and file it is. */
export class DamagedColumn extends Error {}

export function requireLength(found: number, needed: number): void {
  if (found < needed) throw new DamagedColumn('a buffer is too short for its rows');
}

/** A 64-bit or wider buffer as 32-bit words, least significant first. BigInt arithmetic is far slower. */
export function wordsOf(buffer: ArrayBufferView, count: number): Int32Array {
  requireLength(buffer.byteLength, 4 * count);
  if (buffer.byteOffset % 4 !== 0) throw new DamagedColumn('a buffer is not aligned');
  return new Int32Array(buffer.buffer, buffer.byteOffset, count);
}

/** Calls `visit` with each null row. */
export function forEachNull(data: Data, visit: (row: number) => void): void {
  if (data.nullCount === 0) return;
  const { nullBitmap, offset, length } = data;
  requireLength(nullBitmap.length * 8, offset + length);
  for (let row = 0; row < length; row++) {
    const bit = offset + row;
    if (((nullBitmap[bit >> 3] >> (bit & 7)) & 1) === 0) visit(row);
  }
}

/** Each row's position in the dictionary, or -1 for a null. */
export function dictionaryIndices(data: Data<Dictionary>): Int32Array {
  const { length, values } = data;
  requireLength(values.length, length);
  const indices = new Int32Array(length);
  if (data.type.indices.bitWidth < 64) {
    indices.set(values.subarray(0, length));
  } else {
    const words = wordsOf(values, 2 * length);
    for (let row = 0; row < length; row++) indices[row] = words[2 * row + 1] === 0 ? words[2 * row] : -1;
  }
  const size = data.dictionary?.length ?? 0;
  let strays = 0;
  const isStray = (row: number): boolean => indices[row] < 0 || indices[row] >= size;
  for (let row = 0; row < length; row++) if (isStray(row)) strays++;
  forEachNull(data, (row) => {
    if (isStray(row)) strays--;
    indices[row] = -1;
  });
  if (strays > 0) throw new DamagedColumn('an index lies outside its dictionary');
  return indices;
}
