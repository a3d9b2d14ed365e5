import type { TypeOptions } from '../options.js';
import { isNumber } from '../typing/column-type.js';
import { optionName } from './faults.js';
import type { Lookahead, WAIT } from './lookahead.js';
import { type DecimalMark, MARKS, parseNumber } from './numbers.js';
import { type Row, textOf } from './rows.js';
import { DATE_ORDERS, type DateOrder, parseTime } from './times.js';

/** A cell can be read in two ways, and no row looked at tells which. */
export const AMBIGUOUS = Symbol('ambiguous');

/** The ways in which values may be written: with either decimal mark, or in any order of a date. */
export interface Notation<Way> {
  readonly ways: readonly Way[];
  readonly rowsToSettle: number;
  readonly doubt: string;
  parse(cell: string, way: Way): number;
  /** Whether the way can matter to a cell. */
  shows(cell: string): boolean;
  expected(way: Way | undefined): string;
  /** The way to take where the column's own cells leave a doubt. */
  otherwise?(cell: string, rows: readonly Row[]): Way | undefined;
}

/** The only way that is left once the cells have ruled out the others. */
function wayShownBy<Way>(
  cells: string[],
  ways: readonly Way[],
  parse: Notation<Way>['parse'],
): Way | undefined {
  for (const cell of cells) {
    const left = ways.filter((way) => !Number.isNaN(parse(cell, way)));
    if (left.length === 1) return left[0];
    if (left.length > 0) ways = left;
  }
  return undefined;
}

/** `doubtsPoints` says that 1.234 is in doubt, as 1,234 always is. */
export const numberNotation = ({ decimal }: TypeOptions, doubtsPoints: boolean): Notation<DecimalMark> => ({
  ways: decimal ? [decimal] : MARKS,
  rowsToSettle: 1000,
  doubt: `which may have a decimal mark or a thousands separator; set ${optionName('decimal')} to "." or ","`,
  parse: parseNumber,
  shows: (cell) => /[.,]/.test(cell),
  expected: (mark) => `a number${mark ? ` with a decimal ${mark === '.' ? 'point' : 'comma'}` : ''}`,
  otherwise: (cell, rows) =>
    wayShownBy(rows.flat().map(textOf), MARKS, (beside, mark) =>
      isNumber(beside) ? parseNumber(beside, mark) : NaN,
    ) ?? (cell.includes('.') && !doubtsPoints ? '.' : undefined),
});

export const timeNotation = ({ dateOrder }: TypeOptions): Notation<DateOrder> => ({
  ways: dateOrder ? [dateOrder] : DATE_ORDERS,
  rowsToSettle: Infinity,
  doubt: `whose day and month may be either way round; set ${optionName('dateOrder')} to dmy, mdy or ymd`,
  parse: (cell, order) => parseTime(cell, order, dateOrder !== undefined),
  shows: (cell) => !/^\d{4}/.test(cell),
  expected: (order) =>
    order
      ? `a date with the ${{ dmy: 'day', mdy: 'month', ymd: 'year' }[order]} first, by ${dateOrder ? '' : 'the other rows or '}${optionName('dateOrder')}`
      : 'a date or time, such as 2026-03-01 09:30',
});

/** How one column writes its values. Unless stated, it is fixed by the first cell for which it matters. */
export class Spelling<Way> {
  #ways: readonly Way[];

  constructor(
    readonly notation: Notation<Way>,
    readonly ahead: Lookahead,
    readonly position: number,
  ) {
    this.#ways = notation.ways;
  }

  get way(): Way | undefined {
    return this.#ways.length === 1 ? this.#ways[0] : undefined;
  }

  /** Whether reading the cell is sure not to look at other rows. */
  standsAlone(cell: string): boolean {
    return this.#ways.length === 1 || !this.notation.shows(cell);
  }

  /** NaN for a trimmed cell that is not a value. */
  read(cell: string): number | typeof WAIT | typeof AMBIGUOUS {
    const { parse, otherwise, rowsToSettle } = this.notation;
    if (this.standsAlone(cell)) return parse(cell, this.#ways[0]);
    const ways = this.#ways.filter((way) => !Number.isNaN(parse(cell, way)));
    if (ways.length === 0) return NaN;
    this.#ways = ways;
    if (new Set(ways.map((way) => parse(cell, way))).size > 1) {
      const judge = (rows: readonly Row[]): Way | undefined =>
        wayShownBy(
          rows.map((row) => textOf(row[this.position])),
          ways,
          parse,
        ) ?? otherwise?.(cell, rows);
      const way = this.ahead.settle(rowsToSettle, judge) ?? AMBIGUOUS;
      if (typeof way === 'symbol') return way as typeof WAIT | typeof AMBIGUOUS;
      this.#ways = [way];
    }
    return parse(cell, this.#ways[0]);
  }
}
