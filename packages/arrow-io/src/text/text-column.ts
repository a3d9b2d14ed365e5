import {
  bitOf,
  describeValue,
  isBoolean,
  plainLabel,
  spellerFor,
  unitsAgree,
} from '@mongeflow/base/internal';
import { makeData, Null } from 'apache-arrow';
import { LABELS, UNIT, UNTYPED } from '../columns/arrow-types.js';
import type { NamedData } from '../columns/named-batch.js';
import { numberData, textData, timeData } from '../columns/to-arrow.js';
import { areEnough, type ColumnType, isNumber, judgeType, ROWS_FOR_TYPE } from '../typing/column-type.js';
import { twinFinder } from '../typing/similar-labels.js';
import { namesTotals } from '../typing/totals-row.js';
import {
  AS_LABELS,
  badLine,
  describePlace,
  inUnit,
  optionName,
  otherUnit,
  type Place,
  type Reporter,
} from './faults.js';
import { type Lookahead, WAIT } from './lookahead.js';
import { MissingValues } from './missing.js';
import { hasLeadingZero, unitOf } from './numbers.js';
import { NO_MARK } from './plain-number.js';
import { type Row, textOf } from './rows.js';
import { AMBIGUOUS, numberNotation, Spelling, timeNotation } from './spellings.js';

/** What the columns of one input share. */
export interface TextContext {
  readonly reporter: Reporter;
  readonly ahead: Lookahead;
  readonly doubtsPoints: boolean;
}

/** What is wrong with a row. It is `''` for one that is to be left out and has had its notice. */
export type Fault = string | typeof WAIT | undefined;

/** A live column that began with words is judged again on this many values, lest they were strays. */
const AUDITED_VALUES = 100;
const AS_MISSING = `it means no value, list it in ${optionName('missingValues')}`;
/** A number with a word beside it, or a date that is misspelled. */
const NEARLY_A_VALUE = /^[-+−']?\d[\d.,]*\s?[%°a-zµ/]{0,4}$|^\d+[-/.]\d+[-/.]\d{4}|^\d{4}-\d\d-\d\d/i;

/** One column of cells on its way to Arrow. Its type is stated, or is judged when its first value comes. */
export class TextColumn {
  values = new Float64Array(0);
  /** For reading plain numbers: the decimal mark's code, `NO_MARK` while unknown, or 0 if these are not bare numbers. */
  plainMark = 0;
  #texts: string[] = [];
  #type: ColumnType | undefined;
  #unit = '';
  #spell = plainLabel;
  #twinOf = twinFinder();
  #spelling: Spelling<string> | undefined;
  #hasLostLabels = false;
  #audited: Map<Row, [Place, string]> | undefined;
  readonly #missing: MissingValues;

  constructor(
    readonly name: string,
    readonly position: number,
    readonly context: TextContext,
    readonly stated?: ColumnType,
  ) {
    this.#missing = new MissingValues(context.reporter.options.missingValues);
    if (stated) this.#become(stated);
  }

  startBatch(rows: number): void {
    if (this.#spelling || !this.#type) this.values = new Float64Array(rows);
    if (!this.#spelling) this.#texts = new Array<string>(rows).fill('');
  }

  /** Whether `set` can take a trimmed cell without its row, and the rows after it, in the lookahead. */
  standsAlone(cell: string): boolean {
    if (this.#missing.inAnyColumn(cell)) return true;
    return this.#spelling?.standsAlone(cell) ?? (this.#type !== undefined && !this.#audited);
  }

  /** Stores a cell. After `WAIT`, its whole row is set again. */
  set(row: number, given: string | number, line: Place): Fault {
    const missing = this.#missing;
    const cell = textOf(given);
    if (!this.#type && !missing.inAnyColumn(cell) && this.#chooseType(cell) === WAIT) return WAIT;
    if (this.#spelling && !missing.has(cell)) return this.#setValue(row, given, line, this.#spelling);
    if (this.#spelling || !this.#type) this.values[row] = NaN;
    else this.#texts[row] = missing.inAnyColumn(cell) ? '' : this.#labelOf(cell, line);
    return undefined;
  }

  /** The batch's first `rows` rows. Until the column has a type, they have Arrow's null type. */
  finishBatch(rows: number): NamedData {
    const { name } = this;
    if (!this.#type)
      return { name, data: makeData({ type: new Null(), length: rows }), metadata: new Map([[UNTYPED, '']]) };
    if (!this.#spelling)
      return { name, data: textData(this.#texts.slice(0, rows)), metadata: new Map([[LABELS, '']]) };
    const data = (this.#type.kind === 'time' ? timeData : numberData)(this.values.subarray(0, rows));
    return { name, data, metadata: this.#unit ? new Map([[UNIT, this.#unit]]) : undefined };
  }

  /** Refuses a live column that was taken for categories on the strength of stray words. */
  audit(): void {
    const audited = [...(this.#audited?.values() ?? [])];
    this.#audited = undefined;
    if (audited.length === 0) return;
    const { kind } = judgeType(
      audited.map(([, cell]) => cell),
      false,
      this.context.reporter.options.reading,
    );
    if (kind !== 'category')
      this.#refuse(...audited[0], `; expected a ${kind}, as on the lines after it; ${AS_LABELS}`);
  }

  #found(cell: string): string {
    return `has ${describeValue(cell)} in column ${describeValue(this.name)}`;
  }

  /** For a fault that is no bad row, since skipping would drop every row like it. */
  #refuse(line: Place, cell: string, fault: string): never {
    throw badLine(this.context.reporter.file, line, this.#found(cell) + fault);
  }

  #notice(code: string, message: string): void {
    this.context.reporter.notice(code, `column ${describeValue(this.name)} ${message}`, this.name);
  }

  #become(type: ColumnType): void {
    const { ahead, reporter, doubtsPoints } = this.context;
    [this.#type, this.#unit, this.#spell] = [type, type.unit ?? '', spellerFor(type.labels)];
    if (reporter.options.reading === 1 && !type.isKey)
      this.#spell = (cell) => (isBoolean(cell) ? cell.toLowerCase() : cell);
    this.#twinOf = twinFinder(type.labels);
    if (type.kind === 'category') return;
    const notation = (type.kind === 'time' ? timeNotation : numberNotation)(reporter.options, doubtsPoints);
    this.#spelling = new Spelling<string>(notation, ahead, this.position);
  }

  #chooseType(cell: string): typeof WAIT | undefined {
    const { ahead } = this.context;
    if (this.#hasLostLabels && this.#missing.has(cell)) return undefined;
    let values: string[] = [];
    const type = ahead.settle(ROWS_FOR_TYPE, (rows, isAll) => {
      values = rows.map((row) => textOf(row[this.position])).filter((value) => !this.#missing.has(value));
      return values.length > 0 && (isAll || areEnough(values))
        ? judgeType(values, false, this.context.reporter.options.reading)
        : undefined;
    });
    if (type === WAIT) return WAIT;
    if (type) this.#become(type);
    else this.#hasLostLabels = true;
    if (type?.kind !== 'category' || type.labels) return undefined;
    if (type.isCoded) return void this.#notice('codes', 'is read as categories, since it has leading zeros');
    if (ahead.isLive) this.#audited = new Map();
    const example = values.find((value) => !isNumber(value)) ?? '';
    if (values.some(isNumber) || NEARLY_A_VALUE.test(example))
      this.#notice(
        'values-as-text',
        `is read as categories: ${describeValue(example)} is no plain number or time`,
      );
    if (this.#hasLostLabels)
      this.#notice('missing-or-label', `began with cells such as NA or None, read as missing; ${AS_LABELS}`);
    return undefined;
  }

  #labelOf(cell: string, line: Place): string {
    const { ahead } = this.context;
    if (this.#missing.unlessALabel(cell)) {
      if (this.#type?.isCoded) return '';
      this.#notice(
        'missing-or-label',
        `has ${describeValue(cell)}, which is read as a label; if ${AS_MISSING}`,
      );
    } else if (this.#audited?.set(ahead.rows[ahead.position], [line, cell]).size === AUDITED_VALUES) {
      this.audit();
    }
    const label = this.#spell(cell);
    const twin = this.#twinOf(label);
    if (twin)
      this.#notice(
        'similar-label',
        `has ${describeValue(label)}, which is another label than the reference's ${describeValue(twin)}`,
      );
    return label;
  }

  #setValue(row: number, given: string | number, line: Place, spelling: Spelling<string>): Fault {
    const cell = textOf(given);
    const { kind, takesBooleans } = this.#type as ColumnType;
    const isNumeric = kind === 'number';
    const unit = isNumeric ? unitOf(cell) : '';
    const knowsUnits = this.context.reporter.options.reading !== 1;
    const fits = knowsUnits ? unitsAgree(unit, this.#unit) || cell === '0' : !unit;
    const where = this.stated?.labels ? 'the reference' : 'the rest of it';
    if (!fits && knowsUnits && isNumber(cell))
      this.#refuse(line, cell, `, a number ${otherUnit(unit, this.#unit, where)}`);
    let value = isNumeric && typeof given === 'number' ? given : fits ? spelling.read(cell) : NaN;
    if (value === WAIT) return WAIT;
    if (value === AMBIGUOUS) this.#refuse(line, cell, `, ${spelling.notation.doubt}`);
    if (Number.isNaN(value) && isNumeric && takesBooleans && fits && isBoolean(cell)) value = bitOf(cell);
    if (Number.isNaN(value)) return this.#stray(cell, line, spelling);
    this.values[row] = value;
    if (!isNumeric) return undefined;
    this.#unit ||= unit;
    if (unitsAgree(this.#unit)) this.plainMark = spelling.way?.charCodeAt(0) ?? NO_MARK;
    if (!this.stated && hasLeadingZero(cell))
      this.#notice(
        'codes',
        `is read as numbers, but has ${describeValue(cell)} on ${describePlace(line)}; ${AS_LABELS}`,
      );
    return undefined;
  }

  #stray(cell: string, line: Place, { notation, way }: Spelling<string>): string {
    const { reporter } = this.context;
    const expected = notation.expected(way) + (this.#unit && ` ${inUnit(this.#unit)}`);
    if (!namesTotals(cell) || reporter.options.keepTotals)
      return `${this.#found(cell)}; expected ${expected}. If ${AS_MISSING}; if the column holds labels, name it in ${optionName('categories')}`;
    reporter.notice(
      'totals-row',
      `${describePlace(line)} ${this.#found(cell)}, and is left out as a row of totals, as is any other like it`,
    );
    return '';
  }
}
