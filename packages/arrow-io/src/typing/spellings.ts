// How values are spelt, and what one trimmed cell can be on its own. The spellings of times are in times.ts.
import { isBoolean } from '@mongeflow/base/internal';
import type { TypeOptions } from '../options.js';
import { DATE_ORDERS, parseTime } from './times.js';

const MISSING = /^(?:|[-+]?nan|nat|null|n\/a|#n\/a|#na|<na>|\\n|\?)$/i;
/** Among labels these may be real: NA is Namibia, and None comes before Low. */
const MISSING_VALUE = /^(?:na|n\.a\.?|none|nil|missing|undefined|--?-?|[–—.]|\(null\))$/i;

export const MARKS = ['.', ','];
/** Digits are grouped in threes or, with commas, in the Indian way. */
const numberPattern = (mark: string, groups: string): RegExp =>
  new RegExp(
    `^[-+]?(?:(?:\\d+|[1-9]\\d{0,2}([${groups} '’\u00a0\u2009\u202f])(?:\\d{3}\\1|\\d\\d\\1(?=\\d+[,.]|\\d{3}$)(?<=,))*\\d{3})(?:${mark}\\d*)?|${mark}\\d+)(?:e[-+]?\\d+)?$`,
    'i',
  );
const [WITH_POINT, WITH_COMMA] = [numberPattern('\\.', ','), numberPattern(',', '.')];
const INFINITY = /^[-+]?(?:inf(?:inity)?|∞)$/i;

const CURRENCIES = 'USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD';
const UNIT_BEFORE = new RegExp(`^([-+−–(]?)([A-Z]{0,2}\\p{Sc}|(?:${CURRENCIES})(?=\\s))\\s*`, 'u');
const UNIT_AFTER = /(?<=[\d０-９)])\s?([%％‰°℃\p{Sc}\p{L}][\p{Sc}\p{L}/²³]{0,11})(\)?)$/u;
/** Units that make a number of any cell. */
const SURE_UNIT = new RegExp(
  `^(?:[%‰℃]|°[CF]?|.*\\p{Sc}|${CURRENCIES}|[nµum]s|sec|min|[kcmµn]m|[kmµ]g|m[lL]|lbs?|oz|ft|[kMG]?Hz|[kM]?Wh|[kMm]W|m[VA]|[hk]?Pa|bar|psi|dBm?|ppm|rpm|bpm|mph|km/h|m/s|[kKMG]bps|m[²³])$`,
  'u',
);
/** Units that also end labels, such as 20s, 64GB and 1 year. */
const DOUBTFUL_UNIT = /^(?:[smghVW]|[kKMGT]i?B|second|minute|hour|day|week|month|year)$/;

/** All that revision 1 of the rules knew. */
export const FIRST_UNITS = ['', '$', '€', '£', '¥', '₹'];

/** Whether a cell stands for no value, even among labels. A list from the user replaces the usual spellings. */
export const isNoLabel = (cell: string, { missingValues }: TypeOptions): boolean =>
  missingValues ? cell === '' || missingValues.some((given) => given.trim() === cell) : MISSING.test(cell);

export const isMissing = (cell: string, options: TypeOptions): boolean =>
  isNoLabel(cell, options) || (!options.missingValues && MISSING_VALUE.test(cell));

/** What stands before or after a cell's digits, or `''`. One day and two days have the same unit. */
export const unitOf = (cell: string): string =>
  (UNIT_BEFORE.exec(cell)?.[2] ?? UNIT_AFTER.exec(cell)?.[1].replace(/(?<=^[a-z]{3,})s$/, '') ?? '')
    .replace('μ', 'µ')
    .replace('％', '%');

/** Rewrites the spellings of typesetters and accountants, and takes the unit off. */
const plainSpelling = (cell: string): string =>
  (UNIT_BEFORE.test(cell) ? cell.replace(UNIT_BEFORE, '$1') : cell.replace(UNIT_AFTER, '$2'))
    .replace(/[＋-９]/g, (wide) => wide.normalize('NFKC'))
    .replace(/[−–]/g, '-')
    .replace(/^\((\d.*)\)$|^(\d.*)-$/, '-$1$2');

/** The number in a cell, whatever its unit, or NaN. */
export function parseNumber(cell: string, mark: string): number {
  const text = /[^\d.,+e-]|\D$/.test(cell) ? plainSpelling(cell) : cell;
  if (mark === '.' && WITH_POINT.test(text)) return Number(text.replace(/[^-+\de.]/gi, ''));
  if (mark === ',' && WITH_COMMA.test(text)) return Number(text.replace(/[^-+\de,]/gi, '').replace(',', '.'));
  return INFINITY.test(text) ? (text[0] === '-' ? -Infinity : Infinity) : NaN;
}

export const hasFraction = (cell: string): boolean => /\d[.,]\d/.test(cell);
/** Such as a postal code, which a number would not keep. */
export const hasLeadingZero = (cell: string): boolean => /^0\d+$/.test(cell);

/**
 * How surely a cell is a number: `bare` 12, a `quantity` 12 ms or 1.5 GB, a `step` of some scale 64GB or 2 years,
 * `worded` as 3.5 furlongs or 12 Main, or `none` at all, as 4G, 1st and 720p.
 */
export function numberForm(cell: string): 'bare' | 'quantity' | 'step' | 'worded' | 'none' {
  if (MARKS.every((mark) => Number.isNaN(parseNumber(cell, mark)))) return 'none';
  const unit = unitOf(cell);
  const isSpaced = /\d\s\D/.test(cell);
  if (unit === '') return 'bare';
  if (SURE_UNIT.test(unit)) return 'quantity';
  if (!DOUBTFUL_UNIT.test(unit)) return hasFraction(cell) || isSpaced ? 'worded' : 'none';
  return hasFraction(cell) || (isSpaced && unit.length === 1) ? 'quantity' : 'step';
}

export const isQuantity = (cell: string): boolean => numberForm(cell) === 'quantity';
export const isNumber = (cell: string): boolean => ['bare', 'quantity'].includes(numberForm(cell));
export const isTime = (cell: string): boolean =>
  /\d/.test(cell) && DATE_ORDERS.some((order) => !Number.isNaN(parseTime(cell, order)));
export const isDatum = (cell: string): boolean => isNumber(cell) || isTime(cell) || isBoolean(cell);
