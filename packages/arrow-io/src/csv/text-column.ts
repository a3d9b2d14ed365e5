import type { Notice } from '@mongeflow/base';
import { describeValue } from '@mongeflow/base/internal';
import { type Data, makeData, Null } from 'apache-arrow';
import { booleanData, numberData, textData, timeData } from '../columns/to-arrow.js';
import { isMissing, parseBoolean, parseNumber, parsePlainNumber, parseTime } from './cells.js';
import { badLine } from './records.js';

const TYPES = [
  { parse: parseNumber, toData: numberData, expected: 'a number' },
  { parse: parseBoolean, toData: booleanData, expected: 'true or false' },
  { parse: parseTime, toData: timeData, expected: 'an ISO 8601 time' },
];
const [NUMBER] = TYPES;

/** A text column is numeric after all if no more than `STRAY_WORDS` of its first `TRIAL_VALUES` are words. */
const TRIAL_VALUES = 20;
const STRAY_WORDS = 2;

const SEVERAL_NUMBERS = /^[-+]?\d[\d.]*(?:(?:,|\s+)[-+]?\d[\d.]*)+$/;
const OTHER_DATE = /^\d{1,4}([-/.])\d{1,2}\1\d{2,4}(?:$|[ T])/;

/**
 * One column of cells on its way to Arrow. Its first value fixes its type: looking further ahead would
 * stall a live pipe, or make the type depend on how the bytes were chunked.
 */
export class TextColumn {
  #type: (typeof TYPES)[number] | 'text' | undefined;
  #first = { cell: '', line: 0 };
  #trial = { values: 0, words: 0 };
  #values = new Float64Array(0);
  #texts: string[] = [];

  constructor(
    readonly name: string,
    readonly file: string,
    readonly onNotice?: (notice: Notice) => void,
  ) {}

  get hasType(): boolean {
    return this.#type !== undefined;
  }

  startBatch(rows: number): void {
    if (this.#type !== 'text') this.#values = new Float64Array(rows);
    if (this.#type === 'text' || !this.#type) this.#texts = new Array<string>(rows).fill('');
  }

  set(row: number, raw: string, line: number): void {
    if (this.#type === NUMBER) {
      const value = parsePlainNumber(raw);
      if (!Number.isNaN(value)) {
        this.#values[row] = value;
        return;
      }
    }
    this.#setAnyCell(row, raw.trim(), line);
  }

  #setAnyCell(row: number, cell: string, line: number): void {
    if (isMissing(cell)) {
      if (this.#type !== 'text') this.#values[row] = NaN;
      return;
    }
    const type = (this.#type ??= this.#chooseType(cell, line));
    if (type === 'text') {
      this.#texts[row] = cell;
      if (this.#trial.values < TRIAL_VALUES) this.#tryAsNumber(cell);
      return;
    }
    const value = type.parse(cell);
    if (value === undefined)
      throw this.#badCell(cell, line, `${type.expected}, as on line ${this.#first.line}`);
    this.#values[row] = value;
  }

  /** The batch's first `rows` rows. Until the column has had a value, they have Arrow's null type. */
  finishBatch(rows: number): Data {
    if (!this.#type) return makeData({ type: new Null(), length: rows });
    if (this.#type === 'text') return textData(this.#texts.slice(0, rows));
    return this.#type.toData(this.#values.subarray(0, rows));
  }

  /** Judges a text column that ended before its trial did. */
  end(): void {
    const { values, words } = this.#trial;
    if (words === 1 && values > 2) throw this.#strayFirstValue();
  }

  #chooseType(cell: string, line: number): (typeof TYPES)[number] | 'text' {
    this.#first = { cell, line };
    const type = TYPES.find(({ parse }) => parse(cell) !== undefined);
    if (type) return type;
    if (OTHER_DATE.test(cell)) {
      this.onNotice?.({
        code: 'dates-as-text',
        message: `${this.file} column ${describeValue(this.name)} is read as categories: ${describeValue(cell)} is not an ISO 8601 time`,
      });
    } else if (SEVERAL_NUMBERS.test(cell)) {
      throw this.#badCell(cell, line, 'one number, with a decimal point and no commas or spaces');
    }
    return 'text';
  }

  #tryAsNumber(cell: string): void {
    if (parseNumber(cell) === undefined) this.#trial.words++;
    if (++this.#trial.values === TRIAL_VALUES && this.#trial.words <= STRAY_WORDS)
      throw this.#strayFirstValue();
  }

  #strayFirstValue(): Error {
    return this.#badCell(this.#first.cell, this.#first.line, 'a number, as on the lines after it');
  }

  #badCell(cell: string, line: number, expected: string): Error {
    const fault = `has ${describeValue(cell)} in column ${describeValue(this.name)}; expected ${expected}`;
    return badLine(this.file, line, fault);
  }
}
