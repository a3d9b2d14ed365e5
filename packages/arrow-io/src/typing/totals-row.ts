import { describeValue } from '@mongeflow/base/internal';
import { type RecordBatch, Type } from 'apache-arrow';
import { kindOf } from '../columns/arrow-types.js';
import { fieldsOf, readColumn } from '../columns/batch-columns.js';
import { viewNumbers } from '../columns/numbers.js';
import { originOf, setOrigin } from '../origin.js';
import { optionName, type Reporter } from '../text/faults.js';
import { cellsOf, labelsOf } from './number-labels.js';

const WORDS =
  'total(?:s|e|es|i|t|en)?|totaal|totaux|sum(?:s|me|ma|a)?|som(?:a|me|ma)?|(?:ins)?gesamt(?:summe|ergebnis)?|razem|celkem|toplam|yhteensä|итого|всего|合計|合计|总计|總計|합계|σ|∑|overall|all|average|avg|mean|mittelwert';
const ONLY_A_NAME = new RegExp(`^(?:grand |sub-?)?(?:${WORDS})(?: général| general)?\\s?:?$`, 'iu');
const HAS_A_NAME = new RegExp(`(?<!\\p{L})(?:sub|grand)?(?:${WORDS})(?!\\p{L})`, 'iu');

/** So many rows at the end may be totals, means and the like. */
const MOST_ROWS = 3;
/** So many columns are summed, which keeps the cost small. In a long table one sum is proof, so the last two do. */
const MOST_COLUMNS = 8;
const LONG_TABLE = { rows: 20_000, columns: 2 };
/** With fewer terms than this, small counts add up by chance. */
const LEAST_TERMS = 8;

export const namesTotals = (cell: string): boolean => ONLY_A_NAME.test(cell) && !/^all$/i.test(cell);

export function sliceBatch(batch: RecordBatch, start: number, end: number): RecordBatch {
  if (start === 0 && end === batch.numRows) return batch;
  const part = batch.slice(start, end);
  setOrigin(part, originOf(batch));
  return part;
}

function plainSum(values: Float64Array, start: number, end: number): number {
  let [even, odd] = [0, (end - start) % 2 === 1 ? values[start++] : 0];
  for (let row = start; row < end; row += 2) {
    even += values[row];
    odd += values[row + 1];
  }
  return even + odd;
}

/** The rows of one column so far. */
class Sum {
  total = 0;
  largest = 0;
  count = 0;
  /** How many are not 0. */
  terms = 0;

  add(values: Float64Array, start: number, end: number): void {
    // The size of the values is known well enough from one in 64, once there are many.
    const rest = this.terms > 1000 && end - start > 64 ? plainSum(values, start, end) : NaN;
    const isSampled = Number.isFinite(rest);
    let { total, largest, count, terms } = this;
    for (let row = start; row < end; row += isSampled ? 64 : 1) {
      const size = Math.abs(values[row]);
      if (!(size < Infinity)) continue;
      total += values[row];
      count++;
      if (size > 0) terms++;
      if (size > largest) largest = size;
    }
    if (isSampled) [total, count] = [this.total + rest, this.count + end - start];
    Object.assign(this, { total, largest, count, terms });
  }

  /** Whether a value is the total. One that dwarfs the others may be the total of values that were rounded later. */
  isTotal(value: number, slack = Math.abs(value) > 5 * this.largest ? 1e-3 : 1e-6): boolean {
    return this.terms > 1 && value !== 0 && Math.abs(value - this.total) <= slack * Math.abs(value);
  }

  isMean(value: number): boolean {
    return Math.abs(value - this.total / this.count) <= 2e-3 * Math.abs(value);
  }

  /** How unlikely a value is to be the total by chance: it takes 2 in all to be sure. */
  evidence(value: number): number {
    // In a series that doubles, every row is the sum of those before it.
    const doubles = Math.abs(Math.abs(value) / this.largest - 2) < 1e-3;
    if (this.terms < LEAST_TERMS || doubles || !this.isTotal(value)) return 0;
    const isLong = !Number.isInteger(value) && +value.toPrecision(5) !== +value.toPrecision(12);
    if (this.isTotal(value, 1e-6) && (isLong || Math.abs(value) > 5 * this.largest)) return 2;
    return Number(Math.abs(value) > 2 * this.largest || !Number.isInteger(value));
  }
}

/** A row that is not plainly data, and how a notice describes it. */
interface Suspect {
  readonly isTotals: boolean;
  readonly found: string;
}

/**
 * Leaves out the last rows of an input if they sum up the others. A row is held back only if it does so itself, until
 * what follows shows whether it was the last, so other rows never wait.
 */
export class TotalsRow {
  readonly #sums = new Map<number, Sum>();
  /** The label columns in which a blank is nothing special. */
  readonly #withBlanks = new Set<number>();
  #held: RecordBatch[] = [];
  #last: Suspect | undefined;
  #found = '';
  #rows = 0;

  constructor(
    readonly positions: readonly number[],
    readonly reporter: Reporter,
  ) {}

  push(batch: RecordBatch): RecordBatch[] {
    const rows = batch.numRows;
    if (rows === 0) return [batch];
    this.#rows += rows;
    const numbers = this.#numbersOf(batch);
    const labelled = this.#labelPositions(batch);
    const add = (start: number, end: number): void =>
      numbers.forEach((values, position) => this.#sums.get(position)?.add(values, start, end));
    const given: RecordBatch[] = [];
    let taken = 0;
    const take = (end: number): void => {
      given.push(...this.release());
      add(taken, end);
      for (const position of labelled) {
        const data = batch.data.children[position];
        if (data.nullCount > 0 && data.slice(taken, end - taken).nullCount > 0)
          this.#withBlanks.add(position);
      }
      taken = end;
    };
    if (rows > MOST_ROWS) take(rows - MOST_ROWS);
    for (let row = taken; row < rows; row++) {
      this.#last = this.#judge(batch, numbers, row);
      if (!this.#last?.isTotals || this.#held.length + row - taken >= MOST_ROWS) take(row + 1);
      else if (this.#held.length === 0 && row === taken) this.#found = this.#last.found;
    }
    if (taken > 0) given.push(sliceBatch(batch, 0, taken));
    for (let row = taken; row < rows; row++) this.#held.push(sliceBatch(batch, row, row + 1));
    return given;
  }

  /** The rows that were held back, as data. */
  release(): RecordBatch[] {
    for (const row of this.#held)
      this.#numbersOf(row).forEach((values, position) => this.#sums.get(position)?.add(values, 0, 1));
    return this.#held.splice(0);
  }

  end(): void {
    const { length } = this.#held.splice(0);
    if (length > 0) {
      const rows = length > 1 ? `${length} rows that sum up the others, from one` : 'a row of totals';
      const remedy = `${optionName('keepTotals')} reads it as data`;
      this.reporter.notice(
        'totals-row',
        `ends with ${rows} ${this.#found}, which is left out; ${remedy}`,
        'last',
      );
    } else if (this.#last && !this.#last.isTotals) {
      const remedy = 'remove it if it sums up the others';
      this.reporter.notice(
        'totals-row',
        `ends with a row ${this.#last.found}, which is read as data; ${remedy}`,
        'last',
      );
    }
  }

  #labelPositions(batch: RecordBatch): number[] {
    return this.positions.filter((position) =>
      ['category', 'time'].includes(kindOf(fieldsOf(batch)[position].type) ?? ''),
    );
  }

  #numbersOf(batch: RecordBatch): Map<number, Float64Array> {
    const fields = fieldsOf(batch);
    const isNumber = (position: number): boolean =>
      fields[position].type.typeId !== Type.Null && kindOf(fields[position].type) === 'number';
    const summed = this.positions
      .filter(isNumber)
      .slice(0, MOST_COLUMNS)
      .slice(this.#rows > LONG_TABLE.rows ? -LONG_TABLE.columns : 0);
    const numbers = new Map<number, Float64Array>();
    for (const position of summed) {
      if (!this.#sums.has(position)) this.#sums.set(position, new Sum());
      numbers.set(position, readColumn(batch, position, viewNumbers));
    }
    return numbers;
  }

  #judge(batch: RecordBatch, numbers: Map<number, Float64Array>, row: number): Suspect | undefined {
    let [totals, means, others, huge, evidence] = [0, 0, 0, 0, 0];
    let summed = '';
    for (const [position, values] of numbers) {
      const [sum, value] = [this.#sums.get(position) as Sum, values[row]];
      evidence += sum.evidence(value);
      if (sum.terms >= LEAST_TERMS && Math.abs(value) > 3 * sum.largest) huge++;
      if (sum.isTotal(value)) {
        totals++;
        summed ||= describeValue(fieldsOf(batch)[position].name);
      } else if (sum.isMean(value)) means++;
      else if (Number.isFinite(value) && value !== sum.total) others++;
    }
    const positions = this.#labelPositions(batch);
    const labels = positions.map((position) =>
      readColumn(batch, position, (data) => cellsOf(labelsOf(data.slice(row, 1)))[0].trim()),
    );
    const name = labels.find((label) => HAS_A_NAME.test(label));
    const isBlank = positions.some((position, k) => labels[k] === '' && !this.#withBlanks.has(position));
    const found = `whose ${summed} is the sum of the rows above`;
    if (name !== undefined) {
      // On its own, a row that is labelled average and looks it may be a rating.
      const isMeans = this.#last?.isTotals === true && means > 0;
      const isTotals =
        evidence > 0 || totals > others || isMeans || (namesTotals(name) && (totals > 0 || huge > 0));
      return isTotals || namesTotals(name)
        ? { isTotals, found: `labelled ${describeValue(name)}` }
        : undefined;
    }
    // 1, 2, 3 is no total.
    const isShort = [...this.#sums.values()].every(({ terms }) => terms < 3);
    if (isBlank && (evidence > 0 || (totals > others && !isShort))) return { isTotals: true, found };
    if (evidence < 2 && (totals < 2 || others > 0)) return undefined;
    const isLabelled = labels.length > 0 && !labels.includes('');
    return { isTotals: evidence >= 2 && totals > others && !isLabelled, found };
  }
}
