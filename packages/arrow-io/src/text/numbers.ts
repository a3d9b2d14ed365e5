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

const CURRENCY = /^([-+(]?)([$€£¥₹])\s?|\s?([$€£¥₹])(\)?)$/;
const FULL_WIDTH_OFFSET = 0xfee0;

export const currencyOf = (cell: string): string | undefined => /[$€£¥₹]/.exec(cell)?.[0];

/** Rewrites the spellings of typesetters and accountants. */
const plainSpelling = (cell: string): string =>
  cell
    .replace(/[＋-９]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - FULL_WIDTH_OFFSET))
    .replace(/[−–]/g, '-')
    .replace(CURRENCY, '$1$4')
    .replace(/^\((\d.*)\)$|^(\d.*)-$/, '-$1$2');

/** The number in a trimmed cell, or NaN. */
export function parseNumber(cell: string, mark: DecimalMark): number {
  const text = /[^\w.,+-]|-$/.test(cell) ? plainSpelling(cell) : cell;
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
