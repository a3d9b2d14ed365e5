import { MongeflowError } from '@mongeflow/base';
import type { ReadOptions } from '../options.js';

export const badLine = (file: string, line: number, fault: string): MongeflowError =>
  new MongeflowError('invalid-input', `${file} line ${line} ${fault}`);

/** An option as messages name it, for the library and for the command. */
export const optionName = (option: string): string =>
  `the option ${option} (--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)})`;

/** Tells the caller what is wrong with, or worth knowing of, one text input. */
export class Reporter {
  #skipped = 0;
  readonly #told = new Set<string>();

  constructor(
    readonly file: string,
    readonly options: ReadOptions,
  ) {}

  /** Gives a notice, once for each code and subject. */
  notice(code: string, message: string, subject = ''): void {
    const key = `${code} ${subject}`;
    if (this.#told.has(key)) return;
    this.#told.add(key);
    this.options.onNotice?.({ code, message: `${this.file} ${message}` });
  }

  /** Throws, unless bad rows are to be skipped. */
  badRow(line: number, fault: string): void {
    if (this.options.onBadRow !== 'skip') throw badLine(this.file, line, fault);
    this.notice('bad-row', `line ${line} ${fault}. This and any later bad rows are skipped`);
    const message = `${this.file} line ${line} ${fault}`;
    this.options.onSkippedRow?.({ line, message, count: ++this.#skipped });
  }

  end(): void {
    const count = this.#skipped;
    if (count > 0) this.notice('rows-skipped', `had ${count} bad ${count === 1 ? 'row' : 'rows'}, skipped`);
  }
}
