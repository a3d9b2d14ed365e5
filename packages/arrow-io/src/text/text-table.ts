import { columnFinder, unknownColumn } from '@mongeflow/base/internal';
import { Field, makeData, Null, RecordBatch, Schema, Struct } from 'apache-arrow';
import { UNTYPED } from '../columns/arrow-types.js';
import { neededColumns } from '../columns/selection.js';
import type { ReadOptions } from '../options.js';
import type { Reporter } from './faults.js';
import { isBoolean, type TextKind } from './kinds.js';
import { Lookahead, WAIT } from './lookahead.js';
import { MissingValues } from './missing.js';
import { hasLeadingZero } from './numbers.js';
import { parsePlainCell, parsePlainNumber } from './plain-number.js';
import { TextColumn } from './text-column.js';

/** The kinds that the caller has stated, by position. */
function statedKinds(names: string[], { like = [], categories = [] }: ReadOptions, file: string): TextKind[] {
  const find = columnFinder(names);
  const kinds: TextKind[] = [];
  for (const { name, kind, labels = [] } of like) {
    if (kind === undefined || kind === 'embedding' || find(name) < 0) continue;
    const isAll = (test: (label: string) => boolean): boolean => labels.length > 0 && labels.every(test);
    const areCodes = labels.some(hasLeadingZero) && isAll((label) => /^\d+$/.test(label));
    kinds[find(name)] = isAll(isBoolean) ? 'boolean' : areCodes ? 'code' : kind;
  }
  for (const name of categories) {
    if (find(name) < 0) throw unknownColumn(name, names.filter(Boolean), file);
    kinds[find(name)] = 'category';
  }
  return kinds;
}

/** Turns rows of text cells into batches. Rows wait only while a doubt about one of their cells is open. */
export class TextTable {
  readonly #ahead: Lookahead;
  readonly #columns: TextColumn[];
  readonly #readsPlainly: boolean;
  #lines: number[] = [];
  #offsets: number[] = [];
  #codes = new Uint8Array(0);
  /** The rows of the batch so far. */
  #kept = 0;
  #hasBatch = false;

  /** A column named `''` is left out. `doubtsPoints` says that 1.234 may well mean 1234. */
  constructor(
    readonly names: string[],
    readonly reporter: Reporter,
    { isLive, doubtsPoints }: { isLive: boolean; doubtsPoints: boolean },
  ) {
    const { options, file } = reporter;
    const ahead = (this.#ahead = new Lookahead(isLive));
    const context = { reporter, ahead, doubtsPoints, missing: new MissingValues(options.missingValues) };
    const needed = neededColumns(names, options);
    const kinds = statedKinds(names, options, file);
    this.#columns = names.flatMap((name, i) =>
      name !== '' && needed.has(i) ? [new TextColumn(name, i, context, kinds[i])] : [],
    );
    // parsePlainNumber would not see that a number such as -999 is missing.
    this.#readsPlainly = !options.missingValues?.some((cell) => /\d/.test(cell));
  }

  /**
   * Offers the text whose cells, one character apart, are the next rows. If it is ASCII it is taken, since numbers
   * are read faster from its codes than from the cells.
   */
  takesSource(text: string): boolean {
    this.#offsets.fill(-1);
    if (this.#codes.length < text.length) this.#codes = new Uint8Array(2 * text.length);
    const { read, written } = new TextEncoder().encodeInto(text, this.#codes);
    return read === text.length && written === read;
  }

  /** Takes a row that has a cell for every named column, and its offset in the source, or -1. */
  add(cells: string[], line: number, offset = -1): void {
    this.#offsets.push(offset);
    this.#ahead.rows.push(cells);
    this.#lines.push(line);
  }

  /** The rows that can be converted now. Those before a bad one are still given. */
  *flush(isLast = false): Generator<RecordBatch> {
    const ahead = this.#ahead;
    ahead.ended = isLast;
    if (ahead.rows.length === 0) return;
    for (const column of this.#columns) column.startBatch(ahead.rows.length);
    this.#kept = 0;
    try {
      this.#setRows();
    } catch (error) {
      ahead.position = ahead.rows.length;
      throw error;
    } finally {
      if (ahead.position > 0) {
        ahead.rows = ahead.rows.slice(ahead.position);
        this.#lines = this.#lines.slice(ahead.position);
        this.#offsets = this.#offsets.slice(ahead.position);
        ahead.position = 0;
      }
      if (this.#kept > 0) yield this.#batch(this.#kept);
    }
  }

  *end(): Generator<RecordBatch> {
    yield* this.flush(true);
    for (const column of this.#columns) column.audit();
    if (!this.#hasBatch) yield this.#batch(0);
  }

  #setRows(): void {
    for (const ahead = this.#ahead; ahead.position < ahead.rows.length; ahead.position++) {
      const at = ahead.position;
      const fault = this.#setRow(this.#kept, ahead.rows[at], this.#lines[at], this.#offsets[at]);
      if (fault === undefined) this.#kept++;
      else if (fault === WAIT) return;
      else this.reporter.badRow(this.#lines[at], fault);
    }
  }

  /** `offset` is where the row starts in `#codes`, if it is there. */
  #setRow(row: number, cells: string[], line: number, offset: number): string | typeof WAIT | undefined {
    const columns = this.#columns;
    const codes = this.#codes;
    const readsPlainly = this.#readsPlainly;
    for (let i = 0, passed = 0, start = offset; i < columns.length; i++) {
      const column = columns[i];
      const { position, plainMark } = column;
      const cell = cells[position];
      if (readsPlainly && plainMark !== 0) {
        for (; passed < position; passed++) start += cells[passed].length + 1;
        let value = offset < 0 ? NaN : parsePlainNumber(codes, start, start + cell.length, plainMark);
        if (Number.isNaN(value)) value = parsePlainCell(cell, plainMark);
        column.values[row] = value;
        if (!Number.isNaN(value)) continue;
      }
      const fault = column.set(row, cell.trim(), line);
      if (fault !== undefined) return fault;
    }
    return undefined;
  }

  #batch(length: number): RecordBatch {
    this.#hasBatch = true;
    const fields: Field[] = [];
    let next = 0;
    const children = this.names.flatMap((name, i) => {
      if (name === '') return [];
      const column = this.#columns[next]?.position === i ? this.#columns[next++] : undefined;
      const data = column?.finishBatch(length) ?? makeData({ type: new Null(), length });
      fields.push(
        new Field(name, data.type, true, column?.hasKind === false ? new Map([[UNTYPED, '']]) : null),
      );
      return [data];
    });
    return new RecordBatch(new Schema(fields), makeData({ type: new Struct(fields), length, children }));
  }
}
