import {
  type Data,
  type Dictionary,
  Field,
  type Int32,
  List,
  makeData,
  Type,
  Utf8,
  Vector,
} from 'apache-arrow';
import { joinBytes } from '../bytes/byte-reader.js';
import { booleanData } from '../columns/to-arrow.js';
import type { Values } from './leaf-types.js';
import { NO_ITEM, type Page } from './page.js';
import type { Leaf } from './schema.js';

const allValid = (length: number): Uint8Array => new Uint8Array(Math.ceil(length / 64) * 8).fill(0xff);

function markNull(bitmap: Uint8Array, row: number): void {
  bitmap[row >> 3] &= ~(1 << (row & 7));
}

/** Swaps each page's strings for codes in one dictionary, which has only the strings that these slots use. */
function codeStrings(parts: readonly Page[]): { coded: Page[]; dictionary: Vector<Utf8> } {
  const strings: Uint8Array[] = [];
  const codesOf = new Map<Values, Int32Array>();
  const coded = parts.map(({ values, slots }) => {
    const codes = codesOf.get(values) ?? new Int32Array(values.length).fill(-1);
    codesOf.set(values, codes);
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i];
      if (slot >= 0 && codes[slot] < 0) codes[slot] = strings.push(values[slot] as Uint8Array) - 1;
    }
    return { values: codes, slots };
  });
  const valueOffsets = new Int32Array(strings.length + 1);
  strings.forEach(({ length }, i) => (valueOffsets[i + 1] = valueOffsets[i] + length));
  const data = makeData({ type: new Utf8(), length: strings.length, valueOffsets, data: joinBytes(strings) });
  return { coded, dictionary: new Vector([data]) };
}

function gatherWords(
  parts: readonly Page[],
  width: number,
): { data: Int32Array; length: number; nullCount: number; nullBitmap: Uint8Array } {
  const most = parts.reduce((sum, { slots }) => sum + slots.length, 0);
  const data = new Int32Array(most * width);
  const nullBitmap = allValid(most);
  let length = 0;
  let nullCount = 0;
  for (const { values, slots } of parts) {
    const words = values as Int32Array;
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i];
      if (slot === NO_ITEM) continue;
      if (slot < 0) {
        markNull(nullBitmap, length);
        nullCount++;
      } else if (width === 1) data[length] = words[slot];
      else if (width > 2) data.set(words.subarray(width * slot, width * (slot + 1)), width * length);
      else {
        data[2 * length] = words[2 * slot];
        data[2 * length + 1] = words[2 * slot + 1];
      }
      length++;
    }
  }
  return { data, length, nullCount, nullBitmap };
}

/** The values of consecutive slots as one Arrow column. */
export function gather(parts: readonly Page[], { type, width }: Leaf): Data {
  if (type.typeId === Type.Dictionary) {
    const { coded, dictionary } = codeStrings(parts);
    return makeData({ type: type as Dictionary, ...gatherWords(coded, width), dictionary });
  }
  const words = gatherWords(parts, width);
  if (type.typeId !== Type.Bool) return makeData({ type: type as Int32, ...words });
  const flags = new Float64Array(words.data);
  for (let row = 0; row < flags.length; row++)
    if (((words.nullBitmap[row >> 3] >> (row & 7)) & 1) === 0) flags[row] = NaN;
  return booleanData(flags);
}

/** As `gather`, for the slots of whole lists. An empty list becomes a null. */
export function gatherLists(parts: readonly Page[], leaf: Leaf, length: number): Data {
  const valueOffsets = new Int32Array(length + 1);
  const nullBitmap = allValid(length);
  let row = -1;
  let items = 0;
  for (const { slots, repetitions } of parts) {
    for (let i = 0; i < slots.length; i++) {
      if (repetitions?.[i] === 0) valueOffsets[++row] = items;
      if (slots[i] === NO_ITEM) markNull(nullBitmap, row);
      else items++;
    }
  }
  valueOffsets[length] = items;
  const type = new List(new Field('item', leaf.type, true));
  return makeData({ type, length, nullCount: -1, nullBitmap, valueOffsets, child: gather(parts, leaf) });
}
