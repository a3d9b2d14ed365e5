import {
  type Data,
  type Date_,
  DateUnit,
  type Decimal,
  type Dictionary,
  type FixedSizeList,
  type Float,
  type Int,
  Precision,
  TimeUnit,
  type Timestamp,
  Type,
  util,
} from 'apache-arrow';
import { dictionaryIndices, forEachNull, requireLength, wordsOf } from './buffers.js';

const WORD = 2 ** 32;
const DAY_MILLISECONDS = 86_400_000;

let halfFloats: Float64Array | undefined;

function widened({ values, length }: Data): Float64Array {
  requireLength(values.length, length);
  return new Float64Array(values.subarray(0, length));
}

function fromHalfFloats({ values, length }: Data): Float64Array {
  requireLength(values.length, length);
  const table = (halfFloats ??= new Float64Array(2 ** 16).map((_, bits) => util.uint16ToFloat64(bits)));
  const numbers = new Float64Array(length);
  for (let row = 0; row < length; row++) numbers[row] = table[values[row]];
  return numbers;
}

/** Integers of `width` words each, in two's complement if signed. */
function fromIntegers({ values, length }: Data, width: number, isSigned = true): Float64Array {
  const words = wordsOf(values, width * length);
  const numbers = new Float64Array(length);
  for (let row = 0; row < length; row++) {
    let at = (row + 1) * width - 1;
    let value = isSigned ? words[at] : words[at] >>> 0;
    while (at > row * width) value = value * WORD + (words[--at] >>> 0);
    numbers[row] = value;
  }
  return numbers;
}

function scaled(numbers: Float64Array, multiplier: number, divisor = 1): Float64Array {
  for (let row = 0; row < numbers.length; row++) numbers[row] = (numbers[row] * multiplier) / divisor;
  return numbers;
}

/** Long division, since nanoseconds since 1970 do not fit a double and whole milliseconds must stay whole. */
function fromNanoseconds({ values, length }: Data): Float64Array {
  const words = wordsOf(values, 2 * length);
  const milliseconds = new Float64Array(length);
  for (let row = 0; row < length; row++) {
    const high = words[2 * row + 1];
    const quotient = Math.trunc(high / 1e6);
    milliseconds[row] = quotient * WORD + ((high - quotient * 1e6) * WORD + (words[2 * row] >>> 0)) / 1e6;
  }
  return milliseconds;
}

function fromDictionary(data: Data<Dictionary>): Float64Array {
  const indices = dictionaryIndices(data);
  const entries = new Float64Array(data.dictionary?.length ?? 0);
  let filled = 0;
  for (const part of data.dictionary?.data ?? []) {
    entries.set(numbersOf(part), filled);
    filled += part.length;
  }
  const numbers = new Float64Array(data.length);
  for (let row = 0; row < numbers.length; row++)
    numbers[row] = indices[row] < 0 ? NaN : entries[indices[row]];
  return numbers;
}

/** The values in an array of their own, with whatever happens to lie under the nulls. */
function convert(data: Data): Float64Array {
  switch (data.type.typeId) {
    case Type.Int: {
      const { bitWidth, isSigned } = data.type as Int;
      return bitWidth === 64 ? fromIntegers(data, 2, isSigned) : widened(data);
    }
    case Type.Float:
      return (data.type as Float).precision === Precision.HALF ? fromHalfFloats(data) : widened(data);
    case Type.Decimal: {
      const { bitWidth, scale } = data.type as Decimal;
      const power = Number(`1e${Math.abs(scale)}`);
      const integers = fromIntegers(data, bitWidth / 32);
      return scale < 0 ? scaled(integers, power) : scaled(integers, 1, power);
    }
    case Type.Date:
      if ((data.type as Date_).unit === DateUnit.DAY) return scaled(widened(data), DAY_MILLISECONDS);
      return fromIntegers(data, 2);
    case Type.Timestamp:
    case Type.Duration: {
      const { unit } = data.type as Timestamp;
      if (unit === TimeUnit.NANOSECOND) return fromNanoseconds(data);
      const perMillisecond = unit === TimeUnit.MICROSECOND ? 1e3 : 1;
      return scaled(fromIntegers(data, 2), unit === TimeUnit.SECOND ? 1e3 : 1, perMillisecond);
    }
    case Type.Dictionary:
      return fromDictionary(data as Data<Dictionary>);
    default:
      return new Float64Array(data.length).fill(NaN);
  }
}

/** A number, time or embedding column as doubles in an array of their own. Times are in milliseconds. */
export function numbersOf(data: Data): Float64Array {
  if (data.type.typeId === Type.FixedSizeList) {
    const dims = (data.type as FixedSizeList).listSize;
    const [items] = data.children;
    requireLength(items.length, data.length * dims);
    const numbers = numbersOf(items.slice(0, data.length * dims));
    forEachNull(data, (row) => numbers.fill(NaN, row * dims, (row + 1) * dims));
    return numbers;
  }
  const numbers = convert(data);
  if (data.type.typeId !== Type.Null) forEachNull(data, (row) => (numbers[row] = NaN));
  return numbers;
}

/** As `numbersOf`, but without a copy where Arrow already holds doubles. Do not write to it or keep it. */
export function viewNumbers(data: Data): Float64Array {
  const { values, length, type } = data;
  const isReady = type.typeId === Type.Float && values instanceof Float64Array && data.nullCount === 0;
  return isReady && values.length >= length ? values.subarray(0, length) : numbersOf(data);
}
