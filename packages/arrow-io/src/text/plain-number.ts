// Most of the time spent on a numeric table is spent here. JavaScript's own conversion is several times slower.

/** The powers of ten that are doubles. */
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
/** Digits are gathered in two 32-bit integers, which are quicker than a double. */
const ROOM_FOR_A_DIGIT = 2e8;
const MAX_TAIL_DIGITS = 9;
const SPLITTER = 2 ** 27 + 1;
/** Far above the relative error of a quotient's correction. */
const MARGIN = 2 ** -20;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;

/** Exactly a·b less its rounded value, by Dekker's splitting. */
function productError(a: number, b: number): number {
  const aHigh = SPLITTER * a - (SPLITTER * a - a);
  const bHigh = SPLITTER * b - (SPLITTER * b - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/** (head·scale + tail) / divisor, correctly rounded, or NaN if it lies too near a tie to be sure. */
function divideLong(head: number, scale: number, tail: number, divisor: number): number {
  const high = head * scale;
  if (high + tail <= Number.MAX_SAFE_INTEGER) return (high + tail) / divisor;
  const low = productError(head, scale) + tail;
  const quotient = (high + low) / divisor;
  const correction = (high - quotient * divisor - productError(quotient, divisor) + low) / divisor;
  const result = quotient + correction * (1 + MARGIN);
  return result === quotient + correction * (1 - MARGIN) ? result : NaN;
}

/**
 * The common case of `parseNumber`, for a range of character codes and the decimal mark's code, or NaN. It is
 * exact: a short number's digits and their power of ten are both doubles, so that only the division rounds.
 */
export function parsePlainNumber(codes: Uint8Array, from: number, end: number, mark: number): number {
  const negative = +(codes[from] === MINUS);
  const start = from + negative;
  let head = 0;
  let tail = 0;
  let tailDigits = 0;
  let point = -1;
  for (let i = start; i < end; i++) {
    const digit = codes[i] - ZERO;
    if (digit >>> 0 > 9) {
      if (digit + ZERO !== mark || point >= 0) return NaN;
      point = i;
    } else if (head < ROOM_FOR_A_DIGIT) {
      head = (Math.imul(head, 10) + digit) | 0;
    } else {
      tail = (Math.imul(tail, 10) + digit) | 0;
      tailDigits++;
    }
  }
  // No digits at all, or a leading zero, which the column has to hear of.
  if (point < 0 ? end <= start || (codes[from] === ZERO && end > from + 1) : end === start + 1) return NaN;
  const decimals = point < 0 ? 0 : end - point - 1;
  if (decimals >= POWERS_OF_TEN.length || tailDigits > MAX_TAIL_DIGITS) return NaN;
  const divisor = POWERS_OF_TEN[decimals];
  const size = tailDigits === 0 ? head / divisor : divideLong(head, POWERS_OF_TEN[tailDigits], tail, divisor);
  return size * (1 - 2 * negative);
}

const scratch = new Uint8Array(32);

/** The same for an untrimmed cell, which may also have padding or an exponent. */
export function parsePlainCell(cell: string, mark: number): number {
  // The point rules out what else JavaScript reads as a number: blanks, and prefixes such as 0x.
  if (mark === POINT && cell.includes('.')) return +cell;
  if (cell.length > scratch.length) return NaN;
  for (let i = 0; i < cell.length; i++) scratch[i] = Math.min(cell.charCodeAt(i), 0xff);
  return parsePlainNumber(scratch, 0, cell.length, mark);
}
