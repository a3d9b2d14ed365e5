// The one place that decides what a column holds, whatever the format.
import { bitOf, columnFinder, isBoolean, unknownColumn } from '@mongeflow/base/internal';
import type { TypeOptions } from '../options.js';
import { hasLeadingZero, hasNumber, unitOf } from '../text/numbers.js';
import { DATE_ORDERS, parseTime } from '../text/times.js';

export interface ColumnType {
  readonly kind: 'number' | 'time' | 'category';
  readonly unit?: string;
  /** Whether true and false are 1 and 0 among the numbers. */
  readonly takesBooleans?: boolean;
  /** Labels whose spelling the others follow. */
  readonly labels?: readonly string[];
  /** Whether the labels are booleans or digits, among which NA cannot be one. */
  readonly isCoded?: boolean;
  /** Whether the column is named in `categories`. */
  readonly isAsked?: boolean;
  readonly isKey?: boolean;
}

/** How many of its first rows a column is judged on, where rows may wait. */
export const ROWS_FOR_TYPE = 1000;

/** Units that make a number of any cell. */
const UNIT =
  /^(?:[%‰℃]|°[CF]?|.*\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|[nµum]s|sec|min|[kcmµn]m|[kmµ]g|m[lL]|lbs?|oz|ft|[kMG]?Hz|[kM]?Wh|[kMm]W|m[VA]|[hk]?Pa|bar|psi|dBm?|ppm|rpm|bpm|mph|km\/h|m\/s|[kKMG]bps|m[²³])$/u;
/** Units that also end labels, such as 20s, 64GB and 1 year. Some are sure after a space, and all after a fraction. */
const SHORT_UNIT = /^[smghVW]$/;
const STEP_UNIT = /^(?:[kKMGT]i?B|second|minute|hour|day|week|month|year)$/;
/** More distinct values than this are measurements, not the steps of a scale. */
const SCALE_STEPS = 20;
const SCALE_STEPS_WITH_UNIT = 12;

const hasFraction = (cell: string): boolean => /\d[.,]\d/.test(cell);
const isSpaced = (cell: string): boolean => /\d\s\D/.test(cell);
const distinct = (cells: readonly string[]): number => new Set(cells).size;
const hasKnownUnit = (cell: string): boolean =>
  [UNIT, SHORT_UNIT, STEP_UNIT].some((units) => units.test(unitOf(cell)));

/** A number with a unit, and not a label such as 4G, 1st or 720p. */
export const isQuantity = (cell: string): boolean =>
  hasKnownUnit(cell) &&
  hasNumber(cell) &&
  (UNIT.test(unitOf(cell)) || hasFraction(cell) || (isSpaced(cell) && SHORT_UNIT.test(unitOf(cell))));
export const isNumber = (cell: string): boolean => (unitOf(cell) ? isQuantity(cell) : hasNumber(cell));
export const isTime = (cell: string): boolean =>
  /\d/.test(cell) && DATE_ORDERS.some((order) => !Number.isNaN(parseTime(cell, order)));
export const isDatum = (cell: string): boolean => isNumber(cell) || isTime(cell) || isBoolean(cell);

/** Whether a cell with a word beside its number is a measurement, if its column has many like it. */
const mayMeasure = (cell: string): boolean =>
  unitOf(cell) !== '' && hasNumber(cell) && (hasKnownUnit(cell) || hasFraction(cell) || isSpaced(cell));

/** Whether a live column's first values are enough to judge it on. A first word may be a stray. */
export const areEnough = ([first, second]: readonly string[]): boolean =>
  isDatum(first) || (second !== undefined && !isDatum(second) && !mayMeasure(first));

/** Tells numbers from words, with the help of the whole column where a unit is in doubt. */
function numberTest(values: readonly string[]): (cell: string) => boolean {
  const measures = values.filter(mayMeasure);
  const known = measures.filter(hasKnownUnit);
  const areMany = (cells: string[]): boolean => distinct(cells) > SCALE_STEPS_WITH_UNIT;
  const units = new Set((known.some(isQuantity) || areMany(known) ? known : []).map(unitOf));
  for (const cells of [measures.filter(hasFraction), distinct(measures.map(unitOf)) === 1 ? measures : []])
    if (areMany(cells) && distinct(cells.map(unitOf)) <= 3) cells.forEach((cell) => units.add(unitOf(cell)));
  return (cell) => hasNumber(cell) && (unitOf(cell) === '' || units.has(unitOf(cell)));
}

/** Whether words are labels like the numbers beside them, as opposed to strays among measurements. */
function areLabels(words: string[], numbers: string[]): boolean {
  if (words.length < 2) return false;
  const hasFractions = numbers.some((cell) => /[.,]/.test(cell));
  if (words.length > numbers.length) return distinct(words) > 1 || distinct(numbers) < (hasFractions ? 2 : 4);
  if (hasFractions) return false;
  if (distinct(numbers) <= SCALE_STEPS && words.every((cell) => /^[<>]?\d+[-+a-z]\d*$/i.test(cell)))
    return true;
  return distinct(words) > 2
    ? 9 * words.length >= numbers.length
    : distinct(words) > 1 && words.length === numbers.length;
}

const areBits = (cells: readonly string[]): boolean => cells.every((cell) => bitOf(cell) >= 0);
const areBooleans = (cells: readonly string[]): boolean => cells.some(isBoolean) && areBits(cells);
const areCodes = (cells: readonly string[]): boolean =>
  cells.some(hasLeadingZero) && cells.every((cell) => /^\d+$/.test(cell));

/**
 * The type of a column with these values, of which there is at least one and none is missing. `areStrings` says that
 * the format has numbers of its own, so that bare digits were made strings on purpose, unless they plainly measure.
 */
export function judgeType(values: readonly string[], areStrings = false, reading = 2): ColumnType {
  const [numbers, words]: string[][] = [[], []];
  const isNumeric = reading === 1 ? (cell: string) => hasNumber(cell) && !unitOf(cell) : numberTest(values);
  for (const cell of values) (isNumeric(cell) ? numbers : words).push(cell);
  if (2 * words.filter(isTime).length >= values.length) return { kind: 'time' };
  if (reading === 1 ? values.every(isBoolean) : areBooleans(values))
    return { kind: 'category', isCoded: true, labels: ['false', 'true'] };
  if (areCodes(numbers)) return { kind: 'category', isCoded: true };
  const unit = numbers.map(unitOf).find(Boolean);
  const areMeant = !areStrings || unit || distinct(numbers.filter(hasFraction)) > SCALE_STEPS;
  if (numbers.length === 0 || !areMeant || areLabels(words, numbers)) return { kind: 'category' };
  return { kind: 'number', unit, takesBooleans: areBits(numbers) };
}

export const statesLabels = ({ like = [], categories = [], by, reading }: TypeOptions): boolean =>
  by !== undefined ||
  (reading !== 1 && (categories.length > 0 || like.some(({ kind }) => kind === 'category')));

/** The types that the caller has stated, by position. With an `owner`, `categories` has to name its columns. */
export function statedTypes(
  names: readonly string[],
  { like = [], categories = [], by }: TypeOptions,
  owner?: string,
): (ColumnType | undefined)[] {
  const find = columnFinder(names);
  const types: ColumnType[] = [];
  for (const { name, kind, unit, labels = [] } of like) {
    if (kind === undefined || kind === 'embedding' || find(name) < 0) continue;
    types[find(name)] = {
      kind,
      unit,
      labels,
      takesBooleans: true,
      isCoded: areBooleans(labels) || areCodes(labels),
    };
  }
  if (by !== undefined) {
    const { kind, labels, isCoded = false } = types[find(by)] ?? {};
    types[find(by)] = {
      kind: 'category',
      isAsked: true,
      isKey: true,
      labels,
      isCoded: isCoded || kind === 'number',
    };
  }
  for (const name of categories) {
    if (find(name) < 0 && owner) throw unknownColumn(name, names.filter(Boolean), owner);
    types[find(name)] = { kind: 'category', isAsked: true, labels: types[find(name)]?.labels };
  }
  return types;
}
