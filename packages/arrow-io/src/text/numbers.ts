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

const FULL_WIDTH_OFFSET = 0xfee0;
const UNIT_BEFORE = /^([-+−–(]?)([A-Z]{0,2}\p{Sc}|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD)(?=\s))\s*/u;
const UNIT_AFTER = /(?<=[\d０-９)])\s?([%％‰°℃\p{Sc}\p{L}][\p{Sc}\p{L}/²³]{0,11})(\)?)$/u;

/** Rewrites the spellings of typesetters and accountants, and takes the unit off. */
const plainSpelling = (cell: string): string =>
  (UNIT_BEFORE.test(cell) ? cell.replace(UNIT_BEFORE, '$1') : cell.replace(UNIT_AFTER, '$2'))
    .replace(/[＋-９]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - FULL_WIDTH_OFFSET))
    .replace(/[−–]/g, '-')
    .replace(/^\((\d.*)\)$|^(\d.*)-$/, '-$1$2');

/** What stands before or after a cell's digits, or `''`. One day and two days have the same unit. */
export const unitOf = (cell: string): string =>
  (UNIT_BEFORE.exec(cell)?.[2] ?? UNIT_AFTER.exec(cell)?.[1].replace(/(?<=^[a-z]{3,})s$/, '') ?? '')
    .replace('μ', 'µ')
    .replace('％', '%');

/** The number in a trimmed cell, whatever its unit, or NaN. */
export function parseNumber(cell: string, mark: DecimalMark): number {
  const text = /[^\d.,+e-]|\D$/.test(cell) ? plainSpelling(cell) : cell;
  if (NUMBER[mark].test(text)) return Number(text.replace(NOT_OF_THE_VALUE[mark], '').replace(',', '.'));
  if (INFINITY.test(text)) return text[0] === '-' ? -Infinity : Infinity;
  return NaN;
}

export const MARKS: readonly DecimalMark[] = ['.', ','];

/** Whether a cell is a number, or one with any short word beside it. */
export const hasNumber = (cell: string): boolean =>
  MARKS.some((mark) => !Number.isNaN(parseNumber(cell, mark)));

/** Such as a postal code, which a number would not keep. */
export const hasLeadingZero = (cell: string): boolean => /^0\d+$/.test(cell);
