import { type Data, type Dictionary, Type, type Vector } from 'apache-arrow';
import { DamagedColumn, dictionaryIndices, forEachNull, requireLength, wordsOf } from './buffers.js';

export interface Categories {
  readonly codes: Int32Array;
  readonly labels: readonly string[];
}

const VIEW_WORDS = 4;
const INLINE_VIEW_BYTES = 12;

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

/** Gives each distinct label a code. A repeated label is recognised by its bytes, without decoding it again. */
class LabelTable {
  readonly #codes = new Map<string, number>();
  readonly #lastWithHash = new Map<number, { bytes: Uint8Array; start: number; end: number; code: number }>();

  get labels(): string[] {
    return [...this.#codes.keys()];
  }

  codeOf(label: string): number {
    let code = this.#codes.get(label);
    if (code === undefined) this.#codes.set(label, (code = this.#codes.size));
    return code;
  }

  codeOfBytes(bytes: Uint8Array | undefined, start: number, end: number): number {
    if (!bytes || !(start >= 0 && start <= end && end <= bytes.length))
      throw new DamagedColumn('a string lies outside its buffer');
    let hash = 0;
    for (let i = start; i < end; i++) hash = (Math.imul(hash, 31) + bytes[i]) & 0x3fffffff;
    const known = this.#lastWithHash.get(hash);
    if (known && known.end - known.start === end - start) {
      let i = start;
      while (i < end && bytes[i] === known.bytes[known.start + i - start]) i++;
      if (i === end) return known.code;
    }
    // An accent may be saved as part of its letter or after it.
    const code = this.codeOf(utf8.decode(bytes.subarray(start, end)).normalize('NFC'));
    this.#lastWithHash.set(hash, { bytes, start, end, code });
    return code;
  }
}

function rowCoder(data: Data, table: LabelTable): (row: number) => number {
  const { values, length, offset } = data;
  switch (data.type.typeId) {
    case Type.Bool: {
      requireLength(values.length * 8, offset + length);
      const codes = [table.codeOf('false'), table.codeOf('true')];
      return (row) => codes[(values[(offset + row) >> 3] >> ((offset + row) & 7)) & 1];
    }
    case Type.Utf8View: {
      const views = wordsOf(values, VIEW_WORDS * length);
      return (row) => {
        const at = VIEW_WORDS * row;
        const size = views[at];
        if (size <= INLINE_VIEW_BYTES) return table.codeOfBytes(values, 4 * at + 4, 4 * at + 4 + size);
        return table.codeOfBytes(data.variadicBuffers[views[at + 2]], views[at + 3], views[at + 3] + size);
      };
    }
    case Type.Dictionary: {
      const { codes, labels } = categoriesOf(data);
      return (row) => (codes[row] < 0 ? -1 : table.codeOf(labels[codes[row]]));
    }
    default: {
      const width = data.type.typeId === Type.LargeUtf8 ? 2 : 1;
      const offsets = wordsOf(data.valueOffsets, width * (length + 1));
      return (row) => table.codeOfBytes(values, offsets[width * row] >>> 0, offsets[width * (row + 1)] >>> 0);
    }
  }
}

function encode(parts: readonly Data[]): Categories {
  const table = new LabelTable();
  const codes = new Int32Array(parts.reduce((rows, part) => rows + part.length, 0));
  let start = 0;
  for (const part of parts) {
    if (part.length === 0) continue;
    const codeOf = rowCoder(part, table);
    forEachNull(part, (row) => (codes[start + row] = -1));
    for (let row = 0; row < part.length; row++)
      if (codes[start + row] === 0) codes[start + row] = codeOf(row);
    start += part.length;
  }
  return { codes, labels: table.labels };
}

// Many batches share one dictionary.
const encodedDictionaries = new WeakMap<Vector, Categories>();

/** Columns that a reader has made, and so that no one changes. Several stages want their labels. */
export const madeColumns = new WeakMap<Data, Categories | undefined>();

/** A boolean, string or dictionary column as codes and distinct labels. */
export function categoriesOf(data: Data): Categories {
  if (madeColumns.has(data)) {
    const made = madeColumns.get(data) ?? encode([data]);
    madeColumns.set(data, made);
    return { codes: made.codes.slice(), labels: made.labels };
  }
  if (data.type.typeId !== Type.Dictionary) return encode([data]);
  const codes = dictionaryIndices(data as Data<Dictionary>);
  const { dictionary } = data;
  if (!dictionary) return { codes, labels: [] };
  // A dictionary may hold nulls and repeats, so its entries get codes of their own.
  const entries = encodedDictionaries.get(dictionary) ?? encode(dictionary.data);
  encodedDictionaries.set(dictionary, entries);
  for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) codes[row] = entries.codes[codes[row]];
  return { codes, labels: entries.labels };
}
