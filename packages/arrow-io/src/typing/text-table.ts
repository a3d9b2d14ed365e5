import { makeData, Null, type RecordBatch } from 'apache-arrow';
import { namedBatch } from '../columns/named-batch.js';
import { neededColumns } from '../columns/selection.js';
import { statedTypes } from './column-type.js';
import { EmbeddingColumn } from './embedding-column.js';
import type { Place, Reporter } from '../text/faults.js';
import { Lookahead, WAIT } from './lookahead.js';
import { parsePlainCell } from './plain-number.js';
import type { PlainRows, Row } from '../text/rows.js';
import { type Fault, TextColumn } from './text-column.js';

/** Turns rows of text cells into batches. Rows wait only while a doubt about one of their cells is open. */
export class TextTable {
  readonly #ahead: Lookahead;
  readonly #columns: TextColumn[];
  readonly #readsPlainly: boolean;
  readonly #embeddings: EmbeddingColumn[] = [];
  #lines: Place[] = [];
  /** Batches that are made, which come before any row that is waiting. */
  #ready: RecordBatch[] = [];
  /** The rows of the batch so far. */
  #kept = 0;
  #rowsInBatches = 0;
  #isConverting = false;
  #hasBatch = false;

  /** A column named `''` is left out. `doubtsPoints` says that 1.234 may well mean 1234, and `dims` marks embeddings. */
  constructor(
    readonly names: string[],
    readonly reporter: Reporter,
    { isLive, doubtsPoints, dims = [] }: { isLive: boolean; doubtsPoints: boolean; dims?: number[] },
  ) {
    const { options, file } = reporter;
    const ahead = (this.#ahead = new Lookahead(isLive));
    const needed = neededColumns(names, options);
    const types = statedTypes(names, options, file);
    this.#columns = [];
    names.forEach((name, i) => {
      if (name === '' || !needed.has(i)) return;
      if (dims[i] > 0) this.#embeddings.push(new EmbeddingColumn(i, dims[i]));
      else this.#columns.push(new TextColumn(name, i, reporter, ahead, types[i], doubtsPoints));
    });
    // Reading plainly would not see that a number such as -999 is missing.
    this.#readsPlainly = !options.missingValues?.some((cell) => /\d/.test(cell));
    reporter.catchUp = () => {
      this.#convert();
      return this.#rowsInBatches + this.#kept;
    };
  }

  /** Each position's `plainMark`, or nothing while rows are waiting, since no others may pass them. */
  plainMarks(): Int32Array | undefined {
    if (this.#ahead.rows.length > 0) return undefined;
    const marks = new Int32Array(this.names.length);
    if (this.#readsPlainly) for (const { position, plainMark } of this.#columns) marks[position] = plainMark;
    return marks;
  }

  /** Takes rows that were read with `plainMarks`, up to the first with a doubt or a fault, and says how many. */
  addPlain(plain: PlainRows, firstLine: number): number {
    const columns = this.#columns;
    const numbers = this.names.map((_, position) => plain.numbersOf(position));
    for (const column of columns) {
      column.startBatch(plain.rows);
      if (column.plainMark !== 0) column.values.set(numbers[column.position]);
    }
    let row = 0;
    const complete = (column: TextColumn): boolean => {
      if (!Number.isNaN(numbers[column.position][row])) return true;
      const cell = plain.cell(row, column.position).trim();
      if (this.#setPlainly(column, row, cell)) return true;
      this.#kept = row;
      return column.standsAlone(cell) && column.set(row, cell, firstLine + row) === undefined;
    };
    while (row < plain.rows && (plain.numberCounts[row] === columns.length || columns.every(complete))) row++;
    if (row > 0) this.#ready.push(this.#batch(row));
    return row;
  }

  /** Takes a row that has a cell for every named column. */
  add(cells: Row, line: Place): void {
    this.#ahead.rows.push(cells);
    this.#lines.push(line);
  }

  /** The rows that can be converted now. Those before a bad one are still given. */
  *flush(isLast = false): Generator<RecordBatch> {
    this.#ahead.ended = isLast;
    try {
      this.#convert();
    } finally {
      yield* this.#ready.splice(0);
    }
  }

  *end(): Generator<RecordBatch> {
    yield* this.flush(true);
    for (const column of this.#columns) column.audit();
    if (!this.#hasBatch) yield this.#batch(0);
  }

  #convert(): void {
    const ahead = this.#ahead;
    if (ahead.rows.length === 0 || this.#isConverting) return;
    for (const column of [...this.#columns, ...this.#embeddings]) column.startBatch(ahead.rows.length);
    this.#isConverting = true;
    try {
      this.#setRows();
    } catch (error) {
      ahead.position = ahead.rows.length;
      throw error;
    } finally {
      this.#isConverting = false;
      if (ahead.position > 0) {
        ahead.rows = ahead.rows.slice(ahead.position);
        this.#lines = this.#lines.slice(ahead.position);
        ahead.position = 0;
      }
      if (this.#kept > 0) this.#ready.push(this.#batch(this.#kept));
    }
  }

  #setRows(): void {
    for (const ahead = this.#ahead; ahead.position < ahead.rows.length; ahead.position++) {
      const at = ahead.position;
      const fault = this.#setRow(this.#kept, ahead.rows[at], this.#lines[at]);
      if (fault === undefined) this.#kept++;
      else if (fault === WAIT) return;
      else if (fault) this.reporter.badRow(this.#lines[at], fault);
    }
  }

  #setRow(row: number, cells: Row, line: Place): Fault {
    for (const column of this.#columns) {
      const cell = cells[column.position] as string | number;
      if (this.#setPlainly(column, row, cell)) continue;
      const fault = column.set(row, cell, line);
      if (fault !== undefined) return fault;
    }
    for (const column of this.#embeddings) column.set(row, cells[column.position]);
    return undefined;
  }

  #setPlainly({ plainMark, values }: TextColumn, row: number, cell: string | number): boolean {
    if (plainMark === 0 || !this.#readsPlainly) return false;
    return !Number.isNaN((values[row] = typeof cell === 'number' ? cell : parsePlainCell(cell, plainMark)));
  }

  #batch(length: number): RecordBatch {
    this.#hasBatch = true;
    this.#rowsInBatches += length;
    this.#kept = 0;
    let next = 0;
    const columns = this.names.flatMap((name, i) => {
      if (name === '') return [];
      if (this.#columns[next]?.position === i) return this.#columns[next++].finishBatch(length);
      const embedding = this.#embeddings.find(({ position }) => position === i);
      return { name, data: embedding?.finishBatch(length) ?? makeData({ type: new Null(), length }) };
    });
    return namedBatch(columns, length);
  }
}
