import type { Reporter } from '../text/faults.js';
import { LineJoiner } from '../text/lines.js';
import { TextTable } from '../typing/text-table.js';
import { CutRow } from './cut-row.js';
import { Head } from './head.js';
import type { Layout } from './layout.js';
import { RecordSplitter } from './records.js';
import { noticeUnitsRow } from './units-row.js';

/** Delimited text: its first lines show the layout, and the others are split by it. */
export class CsvReader {
  table: TextTable | undefined;
  readonly #lines: LineJoiner;
  readonly #head: Head;
  readonly #cutRow: CutRow;
  #splitter: RecordSplitter | undefined;

  constructor(
    readonly reporter: Reporter,
    readonly isLive: boolean,
  ) {
    this.#lines = new LineJoiner(reporter);
    this.#head = new Head(reporter);
    this.#cutRow = new CutRow(reporter);
  }

  push(text: string): void {
    this.#cutRow.watch(text);
    this.#take(this.#lines.push(text));
  }

  end(): void {
    this.#take(this.#lines.end());
    const splitter = this.#splitter ?? this.#begin(this.#head.end());
    splitter.end();
    this.#cutRow.end(splitter.layout.separator);
  }

  #take(lines: string): void {
    if (lines === '') return;
    if (this.#splitter) return this.#splitter.push(lines);
    const start = this.#head.push(lines);
    if (start) this.#begin(start);
  }

  #begin({ layout, rest }: { layout: Layout; rest: string }): RecordSplitter {
    const { reporter, isLive } = this;
    // Semicolons are what spreadsheets write where the comma is the decimal mark.
    this.table = new TextTable(layout.names, reporter, { isLive, doubtsPoints: layout.separator === ';' });
    this.#splitter = new RecordSplitter(layout, reporter, this.table);
    noticeUnitsRow(layout, rest, reporter);
    this.#splitter.push(rest);
    return this.#splitter;
  }
}
