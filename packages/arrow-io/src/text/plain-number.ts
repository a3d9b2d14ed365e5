// Most of the time spent on a numeric table is spent here. JavaScript's own conversion is several times slower.

/** The powers of ten that are doubles. */
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
/** Any digit can be appended to a smaller whole number without rounding. */
const ROOM_FOR_A_DIGIT = 9e14;
const SPLITTER = 2 ** 27 + 1;
/** Far above the relative error of a quotient's correction. */
const MARGIN = 2 ** -30;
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
  const low = productError(head, scale) + tail;
  const quotient = high / divisor;
  const correction = (high - quotient * divisor - productError(quotient, divisor) + low) / divisor;
  const result = quotient + correction * (1 + MARGIN);
  return result === quotient + correction * (1 - MARGIN) ? result : NaN;
}

/** The point rules out what else JavaScript reads as a number: blanks, and prefixes such as 0x. */
const convert = (cell: string, mark: number): number => (mark === POINT && cell.includes('.') ? +cell : NaN);

/**
 * The common case of `parseNumber`, for an untrimmed cell and the decimal mark's character code, or NaN. It is
 * exact: a short number's digits and their power of ten are both doubles, so that only the division rounds.
 */
export function parsePlainNumber(cell: string, mark: number): number {
  const end = cell.length;
  if (end === 0) return NaN;
  const first = cell.charCodeAt(0);
  const start = first === MINUS ? 1 : 0;
  let head = 0;
  let tail = 0;
  let tailDigits = 0;
  let point = -1;
  for (let i = start; i < end; i++) {
    const digit = cell.charCodeAt(i) - ZERO;
    if (digit >>> 0 > 9) {
      if (digit + ZERO !== mark || point >= 0) return convert(cell, mark);
      point = i;
    } else if (head < ROOM_FOR_A_DIGIT) {
      head = head * 10 + digit;
    } else {
      tail = tail * 10 + digit;
      tailDigits++;
    }
  }
  // No digits at all, or a leading zero, which the column has to hear of.
  if (point < 0 ? end === start || (first === ZERO && end > 1) : end === start + 1) return NaN;
  const decimals = point < 0 ? 0 : end - point - 1;
  if (decimals >= POWERS_OF_TEN.length || tailDigits > 6) return convert(cell, mark);
  const divisor = POWERS_OF_TEN[decimals];
  const size = tailDigits === 0 ? head / divisor : divideLong(head, POWERS_OF_TEN[tailDigits], tail, divisor);
  return start === 1 ? -size : size;
}
