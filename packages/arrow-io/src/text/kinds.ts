import { hasLeadingZero, isNumber } from './numbers.js';
import { ordersOf } from './times.js';

/** `code` is a category whose labels are digits, and `boolean` one in which NA cannot be a label. */
export type TextKind = 'number' | 'time' | 'boolean' | 'code' | 'category';

export const isBoolean = (cell: string): boolean => /^(?:true|false)$/i.test(cell);
export const isTime = (cell: string): boolean => ordersOf(cell).length > 0;
export const isValue = (cell: string): boolean => isNumber(cell) || isTime(cell);

/** More distinct numbers than this are measurements, not the steps of a scale. */
const SCALE_STEPS = 20;

/** Whether words are labels like the numbers beside them, as opposed to strays among measurements. */
function areLabels(words: string[], numbers: string[]): boolean {
  if (words.length < 2) return false;
  const distinctWords = new Set(words).size;
  const distinctNumbers = new Set(numbers).size;
  const hasFractions = numbers.some((cell) => /[.,]/.test(cell));
  if (words.length > numbers.length) return distinctWords > 1 || distinctNumbers < (hasFractions ? 2 : 4);
  if (hasFractions) return false;
  if (distinctNumbers <= SCALE_STEPS && words.every((cell) => /^[<>]?\d+[-+a-z]\d*$/i.test(cell)))
    return true;
  return distinctWords > 2
    ? 9 * words.length >= numbers.length
    : distinctWords > 1 && words.length === numbers.length;
}

/** The kind of a column with these values, of which there is at least one and none is missing. */
export function judgeKind(values: readonly string[]): TextKind {
  const numbers: string[] = [];
  const words: string[] = [];
  for (const cell of values) (isNumber(cell) ? numbers : words).push(cell);
  if (2 * words.filter(isTime).length >= values.length) return 'time';
  if (numbers.length === 0) return words.every(isBoolean) ? 'boolean' : 'category';
  if (numbers.some(hasLeadingZero) && numbers.every((cell) => /^\d+$/.test(cell))) return 'code';
  return areLabels(words, numbers) ? 'category' : 'number';
}
