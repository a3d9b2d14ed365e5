// Each parser takes a trimmed cell, and gives `undefined` for one that is not of its type.

const MISSING = new Set([
  '',
  'NaN',
  'nan',
  'NAN',
  'NA',
  'N/A',
  'n/a',
  '#N/A',
  '<NA>',
  'NaT',
  'null',
  'NULL',
  'None',
]);
const DECIMAL = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
const INFINITY = /^[-+]?inf(?:inity)?$/i;
const ISO_TIME =
  /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(\.\d+)?)? ?(?:Z|UTC|([-+])(\d\d)(?::?(\d\d))?)?)?$/;

export const isMissing = (cell: string): boolean => cell.length <= 4 && MISSING.has(cell);

export function parseNumber(cell: string): number | undefined {
  if (DECIMAL.test(cell)) return Number(cell);
  if (INFINITY.test(cell)) return cell[0] === '-' ? -Infinity : Infinity;
  return undefined;
}

const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Float64Array.from({ length: EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));
const [MINUS, POINT, ZERO, RETURN] = [...'-.0\r'].map((character) => character.charCodeAt(0));

/**
 * The common case of `parseNumber`, for an untrimmed cell, or NaN. It is exact, since up to 15 digits and their
 * power of ten are both doubles, so that only the division rounds.
 */
export function parsePlainNumber(cell: string): number {
  const end = cell.charCodeAt(cell.length - 1) === RETURN ? cell.length - 1 : cell.length;
  const start = cell.charCodeAt(0) === MINUS ? 1 : 0;
  // The point rules out what else JavaScript reads as a number: blanks, and prefixes such as 0x.
  if (end - start > EXACT_DIGITS) return cell.includes('.') ? +cell : NaN;
  let digits = 0;
  let point = -1;
  for (let i = start; i < end; i++) {
    const code = cell.charCodeAt(i);
    if (code >= ZERO && code <= ZERO + 9) digits = digits * 10 + (code - ZERO);
    else if (code === POINT && point < 0) point = i;
    else return NaN;
  }
  if (end - start === (point < 0 ? 0 : 1)) return NaN;
  const size = point < 0 ? digits : digits / POWERS_OF_TEN[end - point - 1];
  return start === 1 ? -size : size;
}

export function parseBoolean(cell: string): number | undefined {
  const word = cell.toLowerCase();
  return word === 'true' ? 1 : word === 'false' ? 0 : undefined;
}

/** Microseconds since 1970. A time with no zone is UTC, where `Date.parse` would use the machine's zone. */
export function parseTime(cell: string): number | undefined {
  const match = ISO_TIME.exec(cell);
  if (!match) return undefined;
  const part = (i: number): number => Number(match[i] ?? 0);
  const date = new Date(0);
  const midnight = date.setUTCFullYear(part(1), part(2) - 1, part(3));
  if (date.getUTCMonth() !== part(2) - 1 || part(4) > 23 || part(5) > 59 || part(6) > 60) return undefined;
  if (part(9) > 23 || part(10) > 59) return undefined;
  const zoneMinutes = (match[8] === '-' ? -1 : 1) * (part(9) * 60 + part(10));
  const seconds = (part(4) * 60 + part(5) - zoneMinutes) * 60 + part(6);
  return midnight * 1e3 + seconds * 1e6 + Math.round(part(7) * 1e6);
}
