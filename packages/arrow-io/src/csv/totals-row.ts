import { describeValue } from '@mongeflow/base/internal';
import type { Reporter } from '../text/faults.js';

const TOTALS_LABEL = /^"?\s*((grand |sub)?totals?|sum|average|mean):?\s*"?$/i;

/** A spreadsheet's row of totals passes for data where its label stands in a column that is not read as numbers. */
export class TotalsRow {
  #label = '';

  constructor(
    readonly reporter: Reporter,
    readonly separator: string,
  ) {}

  /** Takes whole lines, and keeps the first cell of the last that has one. */
  watch(text: string): void {
    let end = text.length;
    while (end > 0 && (text[end - 1] === this.separator || text[end - 1].trim() === '')) end--;
    if (end === 0) return;
    const cells = text.slice(text.lastIndexOf('\n', end - 1) + 1, end).split(this.separator);
    this.#label = (cells.length > 1 && cells.find((cell) => cell.trim() !== '')) || '';
  }

  end(): void {
    if (!TOTALS_LABEL.test(this.#label)) return;
    const found = `ends with a row labelled ${describeValue(this.#label.replaceAll('"', '').trim())}`;
    this.reporter.notice('totals-row', `${found}, which is read as data; remove it if it sums up the others`);
  }
}
