import { MAX_HELD_CELLS } from '../limits.js';
import { optionName } from './faults.js';
import type { Lookahead, WAIT } from './lookahead.js';
import { currencyOf, type DecimalMark, marksOf, parseNumber } from './numbers.js';
import { type Row, textOf } from './rows.js';
import { DATE_ORDERS, type DateOrder, ordersOf, parseTime } from './times.js';

/** A cell can be read in two ways, and no row looked at tells which. */
export const AMBIGUOUS = Symbol('ambiguous');

/** How one column writes its values. Unless stated, it is fixed by the first cell for which it matters. */
export interface Spelling {
  /** NaN for a trimmed cell that is not a value. */
  read(cell: string): number | typeof WAIT | typeof AMBIGUOUS;
  /** Whether reading the cell is sure not to look at other rows. */
  standsAlone(cell: string): boolean;
  readonly expected: string;
  readonly doubt: string;
}

const heldRows = ({ rows }: Lookahead): number => Math.ceil(MAX_HELD_CELLS / rows[0].length);
const ROWS_FOR_MARK = 1000;

function markShownBy(cells: Row): DecimalMark | undefined {
  for (const cell of cells) {
    const marks = marksOf(textOf(cell));
    if (marks.length === 1) return marks[0];
  }
  return undefined;
}

export class NumberSpelling implements Spelling {
  readonly doubt = `which may have a decimal mark or a thousands separator; set ${optionName('decimal')} to "." or ","`;
  #currency: string | undefined;

  constructor(
    readonly ahead: Lookahead,
    readonly position: number,
    public mark: DecimalMark | undefined,
    /** Whether 1.234 is in doubt, as 1,234 always is. */
    readonly doubtsPoints: boolean,
  ) {}

  get expected(): string {
    const mark = this.mark ? ` with a decimal ${this.mark === '.' ? 'point' : 'comma'}` : '';
    return `a number${this.#currency ? ` of ${this.#currency}` : ''}${mark}`;
  }

  standsAlone(cell: string): boolean {
    return this.mark !== undefined || !/[.,]/.test(cell);
  }

  read(cell: string): number | typeof WAIT | typeof AMBIGUOUS {
    if (!this.standsAlone(cell)) {
      const marks = marksOf(cell);
      const mark = marks.length > 1 ? this.#settle(cell) : marks[0];
      if (typeof mark === 'symbol') return mark;
      this.mark = mark;
    }
    const value = parseNumber(cell, this.mark ?? '.');
    const currency = Number.isNaN(value) ? undefined : currencyOf(cell);
    return currency && currency !== (this.#currency ??= currency) ? NaN : value;
  }

  /** The column's own cells count first, and then those beside it. */
  #settle(cell: string): DecimalMark | typeof WAIT | typeof AMBIGUOUS {
    const usual = cell.includes('.') && !this.doubtsPoints ? '.' : undefined;
    const judge = (rows: readonly Row[]): DecimalMark | undefined =>
      markShownBy(rows.map((row) => row[this.position])) ?? markShownBy(rows.flat()) ?? usual;
    return this.ahead.settle(Math.min(ROWS_FOR_MARK, heldRows(this.ahead)), judge) ?? AMBIGUOUS;
  }
}

const ORDER_NAMES = { dmy: 'day', mdy: 'month', ymd: 'year' };

export class TimeSpelling implements Spelling {
  readonly doubt = `whose day and month may be either way round; set ${optionName('dateOrder')} to dmy, mdy or ymd`;
  #orders: readonly DateOrder[] = DATE_ORDERS;

  constructor(
    readonly ahead: Lookahead,
    readonly position: number,
    readonly stated: DateOrder | undefined,
  ) {}

  get expected(): string {
    const order = this.stated ?? (this.#orders.length === 1 ? this.#orders[0] : undefined);
    if (!order) return 'a date or time, such as 2026-03-01 09:30';
    return `a date with the ${ORDER_NAMES[order]} first, by ${this.stated ? '' : 'the other rows or '}${optionName('dateOrder')}`;
  }

  standsAlone(cell: string): boolean {
    return this.stated !== undefined || this.#orders.length === 1 || /^\d{4}/.test(cell);
  }

  read(cell: string): number | typeof WAIT | typeof AMBIGUOUS {
    if (this.stated) return parseTime(cell, this.stated, true);
    if (/^\d{4}/.test(cell)) return parseTime(cell, 'ymd');
    const orders = this.#orders.filter((order) => !Number.isNaN(parseTime(cell, order)));
    if (orders.length === 0) return NaN;
    this.#orders = orders;
    if (orders.length > 1 && new Set(orders.map((order) => parseTime(cell, order))).size > 1) {
      const order = this.ahead.settle(heldRows(this.ahead), (rows) => this.#orderShownBy(rows)) ?? AMBIGUOUS;
      if (typeof order === 'symbol') return order;
      this.#orders = [order];
    }
    return parseTime(cell, this.#orders[0]);
  }

  #orderShownBy(rows: readonly Row[]): DateOrder | undefined {
    let orders = this.#orders;
    for (const row of rows) {
      const left = ordersOf(textOf(row[this.position])).filter((order) => orders.includes(order));
      if (left.length === 1) return left[0];
      if (left.length > 0) orders = left;
    }
    return undefined;
  }
}
