// The one place that decides what a column holds, whatever the format.
import { bitOf, columnFinder, isBoolean, unknownColumn } from '@mongeflow/base/internal';
import type { TypeOptions } from '../options.js';
import {
  FIRST_UNITS,
  hasFraction,
  hasLeadingZero,
  isDatum,
  isQuantity,
  isTime,
  numberForm,
  unitOf,
} from './spellings.js';

export interface ColumnType {
  readonly kind: 'number' | 'time' | 'category';
  readonly unit?: string;
  /** Whether true and false are 1 and 0 among the numbers. */
  readonly takesBooleans?: boolean;
  /** Labels whose spelling the others follow. */
  readonly labels?: readonly string[];
  /** Whether the labels are booleans or digits, among which NA cannot be one. */
  readonly isCoded?: boolean;
  /** The option that has made labels of it, whatever it holds. */
  readonly askedBy?: 'by' | 'categories';
}

/** How many of its first rows a column is judged on, where rows may wait. */
export const ROWS_FOR_TYPE = 1000;
/** More distinct values than this are measurements, not the steps of a scale. */
const SCALE_STEPS = 20;
const SCALE_STEPS_WITH_UNIT = 12;

const distinct = (cells: readonly string[]): number => new Set(cells).size;
const areBits = (cells: readonly string[]): boolean => cells.every((cell) => bitOf(cell) >= 0);
const areBooleans = (cells: readonly string[]): boolean => cells.some(isBoolean) && areBits(cells);
const areCodes = (cells: readonly string[]): boolean =>
  cells.some(hasLeadingZero) && cells.every((cell) => /^\d+$/.test(cell));

/** Whether a live column's first values are enough to judge it on. A first word may be a stray. */
export const areEnough = ([first, second]: readonly string[]): boolean =>
  isDatum(first) || (second !== undefined && !isDatum(second) && numberForm(first) === 'none');

/** The units that a column measures in. One that is in doubt takes many different values. */
function unitsOf(values: readonly string[]): string[] {
  const ofForm = (...forms: string[]): string[] => values.filter((cell) => forms.includes(numberForm(cell)));
  const [known, worded] = [ofForm('quantity', 'step'), ofForm('worded')];
  // Several words after whole numbers are more likely streets than units.
  const measures = distinct(worded.map(unitOf)) === 1 ? worded : worded.filter(hasFraction);
  const areKnown = known.some(isQuantity) || distinct(known) > SCALE_STEPS_WITH_UNIT;
  const areMeasures = distinct(measures) > SCALE_STEPS_WITH_UNIT && distinct(measures.map(unitOf)) <= 3;
  return [...(areKnown ? known : []), ...(areMeasures ? measures : [])].map(unitOf);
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

/**
 * The type of a column with these values, of which there is at least one and none is missing. `areStrings` says that
 * the format has numbers of its own, so that bare digits were made strings on purpose, unless they plainly measure.
 */
export function judgeType(
  values: readonly string[],
  { reading }: TypeOptions,
  areStrings = false,
): ColumnType {
  const units = new Set(reading === 1 ? FIRST_UNITS : ['', ...unitsOf(values.filter(unitOf))]);
  const isNumeric = (cell: string): boolean => units.has(unitOf(cell)) && numberForm(cell) !== 'none';
  const [numbers, words]: string[][] = [[], []];
  for (const cell of values) (isNumeric(cell) ? numbers : words).push(cell);
  if (2 * words.filter(isTime).length >= values.length) return { kind: 'time' };
  if (areBooleans(values) && (reading !== 1 || numbers.length === 0))
    return { kind: 'category', isCoded: true, labels: ['false', 'true'] };
  if (areCodes(numbers)) return { kind: 'category', isCoded: true };
  const unit = numbers.map(unitOf).find(Boolean);
  const areMeant = !areStrings || unit || distinct(numbers.filter(hasFraction)) > SCALE_STEPS;
  if (numbers.length === 0 || !areMeant || areLabels(words, numbers)) return { kind: 'category' };
  return { kind: 'number', unit, takesBooleans: areBits(numbers) };
}

/** Whether a reader has to keep every digit of its whole numbers, since some may be labels. */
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
    const isCoded = kind === 'number' || areBooleans(labels) || areCodes(labels);
    types[find(name)] = { kind, unit, labels, isCoded, takesBooleans: true };
  }
  if (by !== undefined) types[find(by)] = { ...types[find(by)], kind: 'category', askedBy: 'by' };
  for (const name of categories) {
    if (find(name) < 0 && owner) throw unknownColumn(name, names.filter(Boolean), owner);
    types[find(name)] = { kind: 'category', askedBy: 'categories', labels: types[find(name)]?.labels };
  }
  return types;
}
