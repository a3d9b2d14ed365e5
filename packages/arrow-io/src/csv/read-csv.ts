import { MongeflowError } from '@mongeflow/base';
import { Field, makeData, Null, RecordBatch, Schema, Struct } from 'apache-arrow';
import type { ByteReader } from '../bytes/byte-reader.js';
import { UNTYPED } from '../columns/arrow-types.js';
import { neededColumns } from '../columns/selection.js';
import type { ReadOptions } from '../options.js';
import { readHeader } from './header.js';
import { badLine, readRecords, type Records } from './records.js';
import { TextColumn } from './text-column.js';

/** Turns the records under one header into batches. */
class TextTable {
  hasRows = false;
  readonly #needed: (TextColumn | undefined)[];

  constructor(
    readonly names: string[],
    readonly file: string,
    options: ReadOptions,
  ) {
    const needed = neededColumns(names, options);
    this.#needed = names.map((name, i) =>
      name !== '' && needed.has(i) ? new TextColumn(name, file, options.onNotice) : undefined,
    );
    const unnamed = names.flatMap((name, i) => (name === '' ? [i + 1] : []));
    if (unnamed.length > 0 && !options.columns) {
      options.onNotice?.({
        code: 'unnamed-column',
        message: `${file} has no name for column ${unnamed.join(', ')}, which is left out`,
      });
    }
  }

  /** The rows before a bad one are still given, so that what is read never depends on the chunks. */
  *convert({ rows, lines }: Records): Generator<RecordBatch> {
    const columns = this.#needed;
    for (const column of columns) column?.startBatch(rows.length);
    let row = 0;
    try {
      for (; row < rows.length; row++) {
        const cells = rows[row];
        const line = lines[row];
        if (cells.length !== columns.length) {
          const found = `${cells.length} ${cells.length === 1 ? 'cell' : 'cells'}`;
          throw badLine(this.file, line, `has ${found}; expected ${columns.length}, as in the header`);
        }
        for (let i = 0; i < columns.length; i++) columns[i]?.set(row, cells[i], line);
      }
    } finally {
      if (row > 0) yield this.#batch(row);
    }
  }

  *end(): Generator<RecordBatch> {
    for (const column of this.#needed) column?.end();
    if (!this.hasRows) yield this.#batch(0);
  }

  #batch(length: number): RecordBatch {
    this.hasRows = true;
    const fields: Field[] = [];
    const children = this.names.flatMap((name, i) => {
      if (name === '') return [];
      const column = this.#needed[i];
      const data = column?.finishBatch(length) ?? makeData({ type: new Null(), length });
      fields.push(
        new Field(name, data.type, true, column?.hasType === false ? new Map([[UNTYPED, '']]) : null),
      );
      return [data];
    });
    return new RecordBatch(new Schema(fields), makeData({ type: new Struct(fields), length, children }));
  }
}

/** Comma-separated UTF-8 text with a header. */
export async function* readCsv(bytes: ByteReader, options: ReadOptions): AsyncGenerator<RecordBatch> {
  const { name } = bytes.input;
  let table: TextTable | undefined;
  for await (const { rows, lines } of readRecords(bytes)) {
    const start = table ? 0 : 1;
    table ??= new TextTable(readHeader(rows[0], name, lines[0]), name, options);
    yield* table.convert({ rows: rows.slice(start), lines: lines.slice(start) });
  }
  if (!table)
    throw new MongeflowError('empty-samples', `${name} has only blank lines; expected a header and rows`);
  yield* table.end();
}
