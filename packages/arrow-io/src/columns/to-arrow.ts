import { Bool, type Data, Float64, makeData, TimestampMicrosecond, Utf8 } from 'apache-arrow';
import { madeColumns } from './categories.js';

// In each of these, NaN or an empty string stands for a null.

function bitmap(length: number, isSet: (row: number) => boolean): Uint8Array {
  const bits = new Uint8Array(Math.ceil(length / 64) * 8);
  for (let row = 0; row < length; row++) if (isSet(row)) bits[row >> 3] |= 1 << (row & 7);
  return bits;
}

function validity(values: Float64Array): { length: number; nullCount: number; nullBitmap?: Uint8Array } {
  const { length } = values;
  let nullCount = 0;
  for (let row = 0; row < length; row++) if (Number.isNaN(values[row])) nullCount++;
  if (nullCount === 0) return { length, nullCount };
  return { length, nullCount, nullBitmap: bitmap(length, (row) => !Number.isNaN(values[row])) };
}

export function numberData(values: Float64Array): Data {
  return makeData({ type: new Float64(), ...validity(values), data: values });
}

export function booleanData(values: Float64Array): Data {
  const data = bitmap(values.length, (row) => values[row] === 1);
  return makeData({ type: new Bool(), ...validity(values), data });
}

export function timeData(microseconds: Float64Array): Data {
  const data = new BigInt64Array(microseconds.length);
  microseconds.forEach((value, row) => (data[row] = BigInt(value || 0)));
  return makeData({ type: new TimestampMicrosecond('UTC'), ...validity(microseconds), data });
}

export function textData(cells: readonly string[]): Data {
  const { length } = cells;
  const encoder = new TextEncoder();
  const joined = cells.join('');
  const data = encoder.encode(joined);
  const isAscii = data.length === joined.length;
  const valueOffsets = new Int32Array(length + 1);
  cells.forEach((cell, row) => {
    valueOffsets[row + 1] = valueOffsets[row] + (isAscii ? cell : encoder.encode(cell)).length;
  });
  const nullBitmap = bitmap(length, (row) => cells[row] !== '');
  const column = makeData({ type: new Utf8(), length, nullCount: -1, nullBitmap, valueOffsets, data });
  madeColumns.set(column, undefined);
  return column;
}
