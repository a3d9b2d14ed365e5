import type { RecordBatch } from 'apache-arrow';
import type { ByteReader } from '../bytes/byte-reader.js';
import type { ReadOptions } from '../options.js';
import { Reporter } from '../text/faults.js';
import { readLines } from '../text/lines.js';
import { TextTable } from '../text/text-table.js';
import { Head } from './head.js';
import type { Layout } from './layout.js';
import { RecordSplitter } from './records.js';

function startBody(
  layout: Layout,
  reporter: Reporter,
  isLive: boolean,
): { table: TextTable; splitter: RecordSplitter } {
  // Semicolons are what spreadsheets write where the comma is the decimal mark.
  const table = new TextTable(layout.names, reporter, { isLive, doubtsPoints: layout.separator === ';' });
  return { table, splitter: new RecordSplitter(layout, reporter, table) };
}

/** Delimited text, in whatever dialect its first lines show. */
export async function* readCsv(bytes: ByteReader, options: ReadOptions): AsyncGenerator<RecordBatch> {
  const reporter = new Reporter(bytes.input.name, options);
  const isLive = options.live ?? !bytes.input.file;
  const head = new Head(reporter);
  let body: ReturnType<typeof startBody> | undefined;

  function begin({ layout, rest }: { layout: Layout; rest: string }): NonNullable<typeof body> {
    body = startBody(layout, reporter, isLive);
    body.splitter.push(rest);
    return body;
  }

  try {
    for await (const text of readLines(bytes, options.encoding)) {
      if (body) body.splitter.push(text);
      else {
        const start = head.push(text);
        if (start) body = begin(start);
      }
      if (body) yield* body.table.flush();
    }
    body ??= begin(head.end());
    body.splitter.end();
  } catch (error) {
    // The rows before a bad line are still given, so that what is read never depends on the chunks.
    if (body) yield* body.table.flush(true);
    throw error;
  }
  yield* body.table.end();
  reporter.end();
}
