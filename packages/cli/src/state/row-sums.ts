import type { Column, Frame } from '@mongeflow/base';

/** The checksums of a stream before its latest row, and with it. */
export type Sums = readonly [beforeLatest: number, all: number];

function mix(first: number, second: number): number {
  const product = Math.imul(first, 0x9e3779b1);
  const mixed = Math.imul(product ^ (product >>> 15) ^ second, 0x85ebca6b);
  return mixed ^ (mixed >>> 13);
}

function hashOfText(text: string): number {
  let hash = 1;
  for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
  return hash;
}

/** Leaves out missing cells and label codes, which depend on how the rows were cut into batches. */
function addCells(hashes: Int32Array, column: Column): void {
  if (column.kind === 'category') {
    const { codes, labels } = column;
    const known: number[] = [];
    for (let row = 0; row < hashes.length; row++)
      if (codes[row] >= 0) hashes[row] += known[codes[row]] ??= hashOfText(labels[codes[row]]);
    return;
  }
  const { values } = column;
  const width = column.kind === 'embedding' ? column.dims : 1;
  const words = new Int32Array(values.buffer, values.byteOffset, 2 * values.length);
  for (let row = 0, cell = 0; row < hashes.length; row++) {
    for (const end = cell + width; cell < end; cell++)
      if (!Number.isNaN(values[cell])) hashes[row] += mix(words[2 * cell], words[2 * cell + 1]);
  }
}

/**
 * A running checksum of a stream's rows. Reading runs ahead of saving, so it keeps the value at every row that a save
 * may yet end on. States hold these values: the arithmetic must not change.
 */
export class RowSums {
  #spans: { readonly first: number; readonly sums: Int32Array }[] = [];

  /** `sum` is that of the `rows` before the first frame. */
  constructor(
    private rows: number,
    private sum: number,
  ) {}

  add(frame: Frame): void {
    const sums = new Int32Array(frame.rows + 1);
    for (const column of frame.columns) addCells(sums.subarray(1), column);
    sums[0] = this.sum;
    for (let row = 1; row <= frame.rows; row++) sums[row] = mix(sums[row - 1], sums[row]);
    this.#spans.push({ first: this.rows, sums });
    this.rows += frame.rows;
    this.sum = sums[frame.rows];
  }

  /** The checksums at so many rows, if those have been added. Earlier ones are forgotten. */
  advanceTo(rows: number): Sums | undefined {
    this.#spans = this.#spans.filter(({ first, sums }) => first + sums.length > rows);
    const [span] = this.#spans;
    if (!span || span.first >= rows) return undefined;
    return [span.sums[rows - span.first - 1], span.sums[rows - span.first]];
  }
}
