import { MongeflowError } from '@mongeflow/base';
import { MAX_COLUMNS } from '../limits.js';
import { countOf } from '../text/lines.js';
import { isDatum, isNumber, isQuantity, isTime } from '../typing/spellings.js';
import { Tokenizer } from './tokenizer.js';

/** Also the fence that Markdown puts around a table. */
export const COMMENT = /^#+(?: |$)|^```\w*$/;

/** The number of cells up to the last that is not blank. */
export function filledWidth(cells: readonly string[]): number {
  let width = cells.length;
  while (width > 0 && cells[width - 1].trim() === '') width--;
  return width;
}

/** What a line holds, if a certain separator is the right one. */
export interface Split {
  readonly cells: string[];
  readonly width: number;
  readonly filled: number;
  /** How many cells are numbers, times or booleans. */
  readonly values: number;
}

/** A record near the top of the input, whose separator is not yet known. */
export class HeadLine {
  readonly #splits = new Map<string, Split>();

  constructor(
    readonly text: string,
    readonly line: number,
    readonly file: string,
    readonly followsGap = false,
  ) {}

  get nextLine(): number {
    return this.line + countOf('\n', this.text) + 1;
  }

  /** The word in a line of only one number and one word, such as 500 MB or kr 9.50. */
  get amountWord(): string | undefined {
    const cells = this.text.trim().split(' ');
    const words = cells.filter((cell) => !isNumber(cell));
    return cells.length === 2 && words.length === 1 && /^[^\d\s,;|"]+$/.test(words[0]) ? words[0] : undefined;
  }

  requireWidth(columns: number): void {
    if (columns <= MAX_COLUMNS) return;
    const fault = `has ${columns} columns; expected at most ${MAX_COLUMNS}`;
    throw new MongeflowError('too-large', `${this.file} line ${this.line} ${fault}`);
  }

  split(separator: string): Split {
    let split = this.#splits.get(separator);
    if (split) return split;
    const record = new Tokenizer(separator).record(this.text);
    const cells = (Array.isArray(record) ? record : [this.text]).map((cell) => cell.trim());
    // A long cell of prose has many spaces, so their count matters only if they prove to be the separator.
    if (separator !== ' ') this.requireWidth(cells.length);
    const filled = cells.filter(Boolean);
    const isOneCell = separator === ' ' && [isTime, isQuantity].some((is) => is(this.text.trim()));
    const values = isOneCell ? 0 : filled.filter(isDatum).length;
    split = { cells, width: filledWidth(cells), filled: filled.length, values };
    this.#splits.set(separator, split);
    return split;
  }
}
