import type { Field, RecordBatch } from 'apache-arrow';
import { type ArrowData, batchesOf, fieldsOf, haveSameNames, readColumn } from '../columns/batch-columns.js';
import { Flattener } from '../columns/flatten.js';
import { namedBatch } from '../columns/named-batch.js';
import { neededColumns } from '../columns/selection.js';
import type { ReadOptions } from '../options.js';
import { originOf, setOrigin } from '../origin.js';
import { Reporter } from '../text/faults.js';
import { ArrowColumn, type BatchRows } from './arrow-column.js';
import { statedTypes } from './column-type.js';
import { sliceBatch, TotalsRow } from './totals-row.js';

/** Batches that one stage has typed, so that the next has only its own options to apply. */
const typed = new WeakSet<RecordBatch>();

function done(batch: RecordBatch): RecordBatch {
  typed.add(batch);
  return batch;
}

/** Makes the batches of one input, in any format, what they mean: each column has its type, and a row of totals is gone. */
export class TableTyper {
  #layout: { fields: Field[]; columns: Map<number, ArrowColumn> } | undefined;
  #reporter: Reporter | undefined;
  #totals: TotalsRow | undefined;
  #rows = 0;

  readonly #flattener: Flattener;

  constructor(readonly options: ReadOptions) {
    this.#flattener = new Flattener(options.onNotice);
  }

  *push(data: ArrowData): Generator<RecordBatch> {
    for (const stored of batchesOf(data)) {
      const isNew = !typed.has(stored);
      const given = isNew && this.options.reading !== 1 ? this.#flattener.apply(stored) : stored;
      const reporter = (this.#reporter ??= new Reporter(originOf(given), this.options));
      if (!this.#layout || !haveSameNames(this.#layout.fields, fieldsOf(given))) {
        yield* this.abandon();
        this.#layout = { fields: fieldsOf(given), columns: this.#columnsOf(given, reporter, isNew) };
        const positions = [...this.#layout.columns.keys()];
        this.#totals = isNew && !this.options.keepTotals ? new TotalsRow(positions, reporter) : undefined;
      }
      for (const batch of this.#soundRows(given, this.#layout.columns, reporter))
        yield* (this.#totals?.push(batch) ?? [batch]).map(done);
    }
  }

  end(): void {
    this.#totals?.end();
    this.#reporter?.end();
  }

  /** The rows that were held back, when the input does not end with them. */
  abandon(): RecordBatch[] {
    return (this.#totals?.release() ?? []).map(done);
  }

  #columnsOf(batch: RecordBatch, reporter: Reporter, isNew: boolean): Map<number, ArrowColumn> {
    const names = fieldsOf(batch).map(({ name }) => name);
    // A column that a stream loses later is for the stages after this one to report.
    const stated = statedTypes(
      names,
      this.options,
      this.#layout || this.options.reading === 1 ? undefined : reporter.file,
    );
    const positions = [...neededColumns(names, this.options)].filter((position) => position >= 0);
    return new Map(
      positions.map((position) => [position, new ArrowColumn(reporter, stated[position], isNew)]),
    );
  }

  *#soundRows(
    given: RecordBatch,
    columns: Map<number, ArrowColumn>,
    reporter: Reporter,
  ): Generator<RecordBatch> {
    const rows: BatchRows = { first: this.#rows, faults: new Map() };
    this.#rows += given.numRows;
    const batch = withColumns(given, columns, rows);
    if (rows.faults.size === 0) return yield batch;
    let start = 0;
    for (const [row, fault] of [...rows.faults].sort(([a], [b]) => a - b)) {
      if (row > start) yield sliceBatch(batch, start, row);
      if (fault) reporter.badRow({ line: rows.first + row, isRow: true }, fault);
      start = row + 1;
    }
    yield sliceBatch(batch, start, batch.numRows);
  }
}

function withColumns(batch: RecordBatch, columns: Map<number, ArrowColumn>, rows: BatchRows): RecordBatch {
  const fields = fieldsOf(batch);
  const made = fields.map((field, position) =>
    readColumn(batch, position, (data) => columns.get(position)?.convert(field, data, rows)),
  );
  if (!made.some(Boolean)) return batch;
  const all = fields.map(
    ({ name, metadata }, position) =>
      made[position] ?? { name, metadata, data: batch.data.children[position] },
  );
  const changed = namedBatch(all, batch.numRows, batch.schema.metadata);
  setOrigin(changed, originOf(batch));
  return changed;
}

/** The typed batches of a whole batch or table. */
export function typedTable(data: ArrowData, options: ReadOptions): RecordBatch[] {
  const typer = new TableTyper(options);
  const batches = [...typer.push(data)];
  typer.end();
  return batches;
}

/** The typed batches of a reader. The rows before an error are still given. */
export async function* typedBatches(
  batches: AsyncIterable<RecordBatch>,
  options: ReadOptions,
): AsyncGenerator<RecordBatch> {
  const typer = new TableTyper(options);
  let rows = 0;
  try {
    for await (const batch of batches) {
      rows += batch.numRows;
      yield* typer.push(batch);
    }
  } catch (error) {
    yield* typer.abandon();
    throw error;
  }
  if (options.knownLengths?.includes(rows)) yield* typer.abandon();
  typer.end();
}
