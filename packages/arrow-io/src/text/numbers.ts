export type DecimalMark = '.' | ',';

const numberPattern = (mark: string, groups: string): RegExp =>
  new RegExp(
    `^[-+]?(?:(?:\\d+|[1-9]\\d{0,2}(${groups})(?:\\d{3}\\1|\\d\\d\\1(?=\\d+[,.]|\\d{3}$)(?<=,))*\\d{3})(?:${mark}\\d*)?|${mark}\\d+)(?:e[-+]?\\d+)?$`,
    'i',
  );
// Digits are grouped in threes or, with commas, in the Indian way.
const NUMBER = {
  '.': numberPattern('\\.', "[, '’\u00a0\u2009\u202f]"),
  ',': numberPattern(',', "[. '’\u00a0\u2009\u202f]"),
};
const NOT_OF_THE_VALUE = { '.': /[^-+\de.]/gi, ',': /[^-+\de,]/gi };
const INFINITY = /^[-+]?(?:inf(?:inity)?|∞)$/i;

/** The number in a trimmed cell, or NaN. */
export function parseNumber(cell: string, mark: DecimalMark): number {
  const text = cell.replace(/[−–]/g, '-');
  if (NUMBER[mark].test(text)) return Number(text.replace(NOT_OF_THE_VALUE[mark], '').replace(',', '.'));
  if (INFINITY.test(text)) return text[0] === '-' ? -Infinity : Infinity;
  return NaN;
}

const MARKS = ['.', ','] as const;

/** The decimal marks with which a cell is a number. */
export const marksOf = (cell: string): DecimalMark[] =>
  MARKS.filter((mark) => !Number.isNaN(parseNumber(cell, mark)));

export const isNumber = (cell: string): boolean =>
  MARKS.some((mark) => !Number.isNaN(parseNumber(cell, mark)));

/** Such as a postal code, which a number would not keep. */
export const hasLeadingZero = (cell: string): boolean => /^0\d+$/.test(cell);

const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Float64Array.from({ length: EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));
const MINUS = 45;
const POINT = 46;
const ZERO = 48;

/**
 * The common case of `parseNumber`, for an untrimmed cell and the mark's character code, or NaN. It is exact, since
 * up to 15 digits and their power of ten are both doubles, so that only the division rounds.
 */
export function parsePlainNumber(cell: string, mark: number): number {
  const end = cell.length;
  if (end === 0) return NaN;
  const start = cell.charCodeAt(0) === MINUS ? 1 : 0;
  if (end - start > EXACT_DIGITS) {
    // The point rules out what else JavaScript reads as a number: blanks, and prefixes such as 0x.
    return mark === POINT && cell.includes('.') ? +cell : NaN;
  }
  let digits = 0;
  let point = -1;
  for (let i = start; i < end; i++) {
    const code = cell.charCodeAt(i);
    if (code >= ZERO && code <= ZERO + 9) digits = digits * 10 + (code - ZERO);
    else if (code === mark && point < 0) point = i;
    else return NaN;
  }
  if (end - start === (point < 0 ? 0 : 1)) return NaN;
  if (point < 0 && end > 1 && cell.charCodeAt(0) === ZERO) return NaN;
  const size = point < 0 ? digits : digits / POWERS_OF_TEN[end - point - 1];
  return start === 1 ? -size : size;
}
