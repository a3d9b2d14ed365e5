import { describeValue } from '@mongeflow/base/internal';
import { type RecordBatch, Type } from 'apache-arrow';
import { kindOf } from '../columns/arrow-types.js';
import { fieldsOf, readColumn, sliceBatch } from '../columns/batch-columns.js';
import { viewNumbers } from '../columns/numbers.js';
import { optionName, type Reporter } from '../text/faults.js';
import { cellsOf, labelsOf } from './number-labels.js';

const WORDS =
  'total(?:s|e|es|i|t|en)?|totaal|totaux|sum(?:s|me|ma|a)?|som(?:a|me|ma)?|(?:ins)?gesamt(?:summe|ergebnis)?|razem|celkem|toplam|yhteensä|итого|всего|合計|合计|总计|總計|합계|σ|∑|overall|average|avg|mean|mittelwert';
const ONLY_A_NAME = new RegExp(`^(?:grand |sub-?)?(?:${WORDS})(?: général| general)?\\s?:?$`, 'iu');
const HAS_A_NAME = new RegExp(`(?<!\\p{L})(?:sub|grand)?(?:${WORDS}|all)(?!\\p{L})`, 'iu');

/** So many rows at the end may be totals, means and the like. */
const MOST_ROWS = 3;
/** So many columns are summed, which keeps the cost small. In a long table one sum is proof, so the last two do. */
const MOST_COLUMNS = 8;
const LONG_TABLE = { rows: 20_000, columns: 2 };

export const namesTotals = (cell: string): boolean => ONLY_A_NAME.test(cell);

/** The rows of one column so far. */
class Sum {
  #total = 0;
  #largest = 0;
  /** How many are not 0. */
  #count = 0;

  add(values: Float64Array): void {
    let [total, largest, count] = [this.#total, this.#largest, this.#count];
    for (let row = 0; row < values.length; row++) {
      const size = Math.abs(values[row]);
      if (!(size > 0 && size < Infinity)) continue;
      total += values[row];
      count++;
      if (size > largest) largest = size;
    }
    [this.#total, this.#largest, this.#count] = [total, largest, count];
  }

  /** What a value is to these rows. Small whole numbers add up by chance, and a series that doubles always does. */
  compare(value: number): Record<'dwarfs' | 'isSum' | 'isLikely' | 'isSure' | 'isOther', boolean> {
    const isNear = (other: number, slack: number): boolean =>
      Math.abs(value - other) <= slack * Math.abs(value);
    const dwarfs = this.#count >= 8 && Math.abs(value) > 2.5 * this.#largest;
    // A large total may be that of values that were rounded later.
    const isSum = this.#count > 1 && value !== 0 && isNear(this.#total, dwarfs ? 1e-3 : 1e-6);
    const isLikely =
      isSum && this.#count > 2 && (Math.abs(value) > this.#largest || !Number.isInteger(value));
    const isExact = !Number.isInteger(value) && +value.toPrecision(5) !== +value.toPrecision(12);
    const isOther = Number.isFinite(value) && !isSum && !isNear(this.#total / this.#count, 2e-3);
    return { dwarfs, isSum, isLikely, isSure: isLikely && (dwarfs || isExact), isOther };
  }
}

/**
 * Leaves out the last rows of an input if they sum up the others. A row is held back only if it does so itself, until
 * what follows shows whether it was the last, so other rows never wait.
 */
export class TotalsRow {
  readonly #sums = new Map<number, Sum>();
  readonly #held: RecordBatch[] = [];
  /** How a notice describes the latest row, if that is not plainly data. */
  #found: string | undefined;
  #rows = 0;

  constructor(
    readonly positions: readonly number[],
    readonly reporter: Reporter,
  ) {}

  push(batch: RecordBatch): RecordBatch[] {
    const rows = batch.numRows;
    if (rows === 0) return [batch];
    this.#rows += rows;
    const numbers = this.#positionsOf(batch, ['number'])
      .slice(0, MOST_COLUMNS)
      .slice(this.#rows > LONG_TABLE.rows ? -LONG_TABLE.columns : 0)
      .map((position) => ({ sum: this.#sumAt(position), values: readColumn(batch, position, viewNumbers) }));
    // The rows before `end` are data.
    let end = Math.max(0, rows - MOST_ROWS);
    for (const { sum, values } of numbers) sum.add(values.subarray(0, end));
    for (let row = end; row < rows; row++) {
      const held = row - end + (end === 0 ? this.#held.length : 0);
      const likenesses = numbers.map(({ sum, values }) => sum.compare(values[row]));
      if (!this.#isTotals(this.#labelsAt(batch, row), likenesses, held > 0) || held >= MOST_ROWS)
        end = row + 1;
      for (const { sum, values } of numbers) sum.add(values.subarray(row, row + 1));
    }
    const given = end > 0 ? [...this.release(), sliceBatch(batch, 0, end)] : [];
    for (let row = end; row < rows; row++) this.#held.push(sliceBatch(batch, row, row + 1));
    return given;
  }

  /** The rows that were held back, as data. */
  release(): RecordBatch[] {
    return this.#held.splice(0);
  }

  end(): void {
    const { length } = this.#held.splice(0);
    if (this.#found === undefined) return;
    const rows =
      length > 1
        ? `${length} rows that sum up the others, down to one`
        : length
          ? 'a row of totals'
          : 'a row';
    const fate = length
      ? `left out; ${optionName('keepTotals')} reads it as data`
      : 'read as data; remove it if it sums up the others';
    this.reporter.notice('totals-row', `ends with ${rows} ${this.#found}, which is ${fate}`, 'last');
  }

  #sumAt(position: number): Sum {
    if (!this.#sums.has(position)) this.#sums.set(position, new Sum());
    return this.#sums.get(position) as Sum;
  }

  #positionsOf(batch: RecordBatch, kinds: unknown[]): number[] {
    const types = fieldsOf(batch).map(({ type }) => type);
    return this.positions.filter((at) => types[at].typeId !== Type.Null && kinds.includes(kindOf(types[at])));
  }

  #labelsAt(batch: RecordBatch, row: number): string[] {
    return this.#positionsOf(batch, ['category', 'time']).map((position) =>
      readColumn(batch, position, (data) => cellsOf(labelsOf(data.slice(row, 1)))[0].trim()),
    );
  }

  /** The less that a row's labels say, the more its numbers have to. */
  #isTotals(labels: string[], numbers: ReturnType<Sum['compare']>[], followsTotals: boolean): boolean {
    const count = (likeness: keyof (typeof numbers)[number]): number =>
      numbers.filter((number) => number[likeness]).length;
    const areMostSums = count('isSum') > count('isOther');
    const name = labels.find((label) => HAS_A_NAME.test(label));
    if (name !== undefined) {
      const isPlain = namesTotals(name) && count('isSum') + count('dwarfs') > 0;
      const isTotals = followsTotals || isPlain || areMostSums || count('isLikely') > 0;
      this.#found = isTotals || namesTotals(name) ? `labelled ${describeValue(name)}` : undefined;
      return isTotals;
    }
    const isLikely = areMostSums && count('isLikely') > 0;
    const isSure = count('isSure') > 0;
    this.#found =
      isLikely || isSure || (areMostSums && labels.includes(''))
        ? 'that has the sums of the rows above'
        : undefined;
    return labels.includes('') ? isLikely || isSure : labels.length === 0 && areMostSums && isSure;
  }
}
