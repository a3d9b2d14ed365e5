import { describeValue } from '@mongeflow/base/internal';
import { type Data, makeData, Null } from 'apache-arrow';
import { numberData, textData, timeData } from '../columns/to-arrow.js';
import { MAX_HELD_CELLS } from '../limits.js';
import { badLine, describePlace, optionName, type Place, type Reporter } from './faults.js';
import { isBoolean, isValue, judgeKind, type TextKind } from './kinds.js';
import { type Lookahead, WAIT } from './lookahead.js';
import type { MissingValues } from './missing.js';
import { hasLeadingZero, isNumber } from './numbers.js';
import { NO_MARK } from './plain-number.js';
import { type Row, textOf } from './rows.js';
import { AMBIGUOUS, NumberSpelling, type Spelling, TimeSpelling } from './spellings.js';

/** What the columns of one input share. */
export interface TextContext {
  readonly reporter: Reporter;
  readonly ahead: Lookahead;
  readonly missing: MissingValues;
  readonly doubtsPoints: boolean;
}

const ROWS_FOR_KIND = 1000;
/** A live column that began with words is judged again on this many values, lest they were strays. */
const AUDITED_VALUES = 100;
const AS_LABELS = `if it holds labels, name it in ${optionName('categories')}`;
/** A number with a unit, or a date that is misspelled. */
const NEARLY_A_VALUE = /^[-+−']?\d[\d.,]*\s?[%°a-zµ/]{0,4}$|^\d+[-/.]\d+[-/.]\d{4}|^\d{4}-\d\d-\d\d/i;

/** One column of cells on its way to Arrow. Its kind is stated, or is judged when its first value comes. */
export class TextColumn {
  values = new Float64Array(0);
  /** For reading plain numbers: the decimal mark's code, `NO_MARK` while unknown, or 0 if these are not numbers. */
  plainMark = 0;
  #texts: string[] = [];
  #kind: TextKind | undefined;
  #spelling: Spelling | undefined;
  #hasLostLabels = false;
  #audited: Map<Row, [Place, string]> | undefined;
  readonly #place: string;

  constructor(
    readonly name: string,
    readonly position: number,
    readonly context: TextContext,
    readonly statedKind?: TextKind,
  ) {
    this.#place = `column ${describeValue(name)}`;
    if (statedKind) this.#become(statedKind);
  }

  get hasKind(): boolean {
    return this.#kind !== undefined;
  }

  startBatch(rows: number): void {
    if (this.#spelling || !this.#kind) this.values = new Float64Array(rows);
    if (!this.#spelling) this.#texts = new Array<string>(rows).fill('');
  }

  /** Whether `set` can take a trimmed cell without its row, and the rows after it, in the lookahead. */
  standsAlone(cell: string): boolean {
    if (this.context.missing.inAnyColumn(cell)) return true;
    return this.#spelling?.standsAlone(cell) ?? (this.hasKind && !this.#audited);
  }

  /** Stores a cell, or says what is wrong with it. After `WAIT`, its whole row is set again. */
  set(row: number, given: string | number, line: Place): string | typeof WAIT | undefined {
    const { missing } = this.context;
    const cell = textOf(given);
    if (!this.#kind && !missing.inAnyColumn(cell) && this.#chooseKind(cell) === WAIT) return WAIT;
    if (this.#spelling && !missing.has(cell)) {
      if (typeof given === 'string' || this.#kind !== 'number')
        return this.#setValue(row, cell, line, this.#spelling);
      this.values[row] = given;
      this.plainMark ||= NO_MARK;
      return undefined;
    }
    if (this.#spelling || !this.#kind) this.values[row] = NaN;
    else this.#texts[row] = missing.inAnyColumn(cell) ? '' : this.#labelOf(cell, line);
    return undefined;
  }

  /** The batch's first `rows` rows. Until the column has a kind, they have Arrow's null type. */
  finishBatch(rows: number): Data {
    if (!this.#kind) return makeData({ type: new Null(), length: rows });
    if (!this.#spelling) return textData(this.#texts.slice(0, rows));
    return (this.#kind === 'time' ? timeData : numberData)(this.values.subarray(0, rows));
  }

  /** Refuses a live column that was taken for categories on the strength of stray words. */
  audit(): void {
    const audited = [...(this.#audited?.values() ?? [])];
    this.#audited = undefined;
    if (audited.length === 0) return;
    const kind = judgeKind(audited.map(([, cell]) => cell));
    if (kind !== 'number' && kind !== 'time') return;
    const [line, cell] = audited[0];
    const fault = `${this.#found(cell)}; expected a ${kind}, as on the lines after it; ${AS_LABELS}`;
    throw badLine(this.context.reporter.file, line, fault);
  }

  #found(cell: string): string {
    return `has ${describeValue(cell)} in ${this.#place}`;
  }

  #notice(code: string, message: string): void {
    this.context.reporter.notice(code, `${this.#place} ${message}`, this.name);
  }

  #become(kind: TextKind): void {
    const { ahead, reporter, doubtsPoints } = this.context;
    const { decimal, dateOrder } = reporter.options;
    this.#kind = kind;
    if (kind === 'time') this.#spelling = new TimeSpelling(ahead, this.position, dateOrder);
    if (kind === 'number') this.#spelling = new NumberSpelling(ahead, this.position, decimal, doubtsPoints);
  }

  #chooseKind(cell: string): typeof WAIT | undefined {
    const { ahead, missing } = this.context;
    if (this.#hasLostLabels && missing.has(cell)) return undefined;
    let values: string[] = [];
    const most = Math.min(ROWS_FOR_KIND, Math.ceil(MAX_HELD_CELLS / ahead.rows[0].length));
    const kind = ahead.settle(most, (rows, isAll) => {
      values = rows.map((row) => textOf(row[this.position])).filter((value) => !missing.has(value));
      if (values.length === 0) return undefined;
      // A first word may be a stray, so it takes a second to make categories.
      const isClear = isValue(values[0]) || isBoolean(values[0]) || !isValue(values[1] ?? '0');
      return isAll || isClear ? judgeKind(values) : undefined;
    });
    if (kind === WAIT) return WAIT;
    if (!kind) {
      this.#hasLostLabels = true;
      return undefined;
    }
    this.#become(kind);
    if (kind === 'code') this.#notice('codes', 'is read as categories, since it has leading zeros');
    if (kind === 'category') this.#startCategories(values);
    return undefined;
  }

  #startCategories(values: string[]): void {
    if (this.context.ahead.isLive) this.#audited = new Map();
    const example = values.find((cell) => !isNumber(cell)) ?? '';
    if (values.some(isNumber) || NEARLY_A_VALUE.test(example))
      this.#notice(
        'values-as-text',
        `is read as categories: ${describeValue(example)} is no plain number or time`,
      );
    if (this.#hasLostLabels)
      this.#notice('missing-or-label', `began with cells such as NA or None, read as missing; ${AS_LABELS}`);
  }

  #labelOf(cell: string, line: Place): string {
    const { ahead, missing } = this.context;
    if (missing.unlessALabel(cell)) {
      if (this.#kind !== 'category') return '';
      const remedy = `if it means no value, list it in ${optionName('missingValues')}`;
      this.#notice('missing-or-label', `has ${describeValue(cell)}, which is read as a label; ${remedy}`);
    } else if (this.#audited?.set(ahead.rows[ahead.position], [line, cell]).size === AUDITED_VALUES) {
      this.audit();
    }
    return isBoolean(cell) ? cell.toLowerCase() : cell;
  }

  #setValue(row: number, cell: string, line: Place, spelling: Spelling): string | typeof WAIT | undefined {
    const value = spelling.read(cell);
    if (value === WAIT) return WAIT;
    // Not a bad row: skipping would drop every row like it.
    if (value === AMBIGUOUS)
      throw badLine(this.context.reporter.file, line, `${this.#found(cell)}, ${spelling.doubt}`);
    if (Number.isNaN(value)) {
      const remedy = `If it means no value, list it in ${optionName('missingValues')}; if the column holds labels, name it in ${optionName('categories')}`;
      return `${this.#found(cell)}; expected ${spelling.expected}. ${remedy}`;
    }
    this.values[row] = value;
    if (spelling instanceof NumberSpelling) {
      this.plainMark = spelling.mark?.charCodeAt(0) ?? NO_MARK;
      if (!this.statedKind && hasLeadingZero(cell))
        this.#notice(
          'codes',
          `is read as numbers, but has ${describeValue(cell)} on ${describePlace(line)}; ${AS_LABELS}`,
        );
    }
    return undefined;
  }
}
