import type { RecordBatch } from 'apache-arrow';
import type { ByteReader } from '../bytes/byte-reader.js';
import { CsvReader } from '../csv/csv-reader.js';
import { JsonReader } from '../json/json-reader.js';
import { isJson } from '../json/sniff.js';
import type { ReadOptions } from '../options.js';
import { Reporter } from './faults.js';
import { decodeText } from './lines.js';
import type { TextTable } from '../typing/text-table.js';

/** Turns the text of one format, in pieces that may end anywhere, into the rows of a table. */
export interface TextReader {
  /** Absent until the columns are known. */
  readonly table: TextTable | undefined;
  push(text: string): void;
  end(): void;
  /** Hands the table whatever rows were held back, since an error has ended the input. */
  abandon?(): void;
}

/** JSON, or delimited text in whatever dialect its first lines show. */
export async function* readText(bytes: ByteReader, options: ReadOptions): AsyncGenerator<RecordBatch> {
  const reporter = new Reporter(bytes.input.name, options);
  const isLive = options.live ?? !bytes.input.file;
  let reader: TextReader | undefined;
  let start = '';

  function begin(asJson: boolean): TextReader {
    reader = new (asJson ? JsonReader : CsvReader)(reporter, isLive);
    reader.push(start);
    return reader;
  }

  try {
    for await (const text of decodeText(bytes, options)) {
      if (reader) reader.push(text);
      else {
        start += text;
        const asJson = options.separator === undefined && isJson(start, false);
        if (asJson !== undefined) reader = begin(asJson);
      }
      if (reader?.table) yield* reporter.withNotices(reader.table.flush());
    }
    reader ??= begin(isJson(start, true) === true);
    reader.end();
  } catch (error) {
    // The rows before a bad line are still given, so that what is read never depends on the chunks.
    try {
      reader?.abandon?.();
    } finally {
      if (reader?.table) yield* reporter.withNotices(reader.table.flush(true));
    }
    throw error;
  }
  if (reader.table) yield* reporter.withNotices(reader.table.end());
  reporter.end();
}
