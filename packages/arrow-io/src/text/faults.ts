import { MongeflowError } from '@mongeflow/base';
import type { ReadOptions } from '../options.js';

/** A line, with the record's number if several records of JSON share it. Both count from 1. */
export type Place = number | { readonly line: number; readonly record: number };

export const describePlace = (place: Place): string =>
  typeof place === 'number' ? `line ${place}` : `line ${place.line} (record ${place.record})`;

export const badLine = (
  file: string,
  place: Place,
  fault: string,
  code: MongeflowError['code'] = 'invalid-input',
): MongeflowError => new MongeflowError(code, `${file} ${describePlace(place)} ${fault}`);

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

  /** The number of the first line that is not skipped. */
  get firstLine(): number {
    return (this.options.skipLines ?? 0) + 1;
  }

  /** Gives a notice, once for each code and subject. */
  notice(code: string, message: string, subject = ''): void {
    const key = `${code} ${subject}`;
    if (this.#told.has(key)) return;
    this.#told.add(key);
    this.options.onNotice?.({ code, message: `${this.file} ${message}` });
  }

  /** Throws, unless bad rows are to be skipped. */
  badRow(place: Place, fault: string): void {
    if (this.options.onBadRow !== 'skip') throw badLine(this.file, place, fault);
    this.notice('bad-row', `${describePlace(place)} ${fault}. This and any later bad rows are skipped`);
    const message = `${this.file} ${describePlace(place)} ${fault}`;
    const line = typeof place === 'number' ? place : place.line;
    this.options.onSkippedRow?.({ line, message, count: ++this.#skipped });
  }

  end(): void {
    const count = this.#skipped;
    if (count > 0) this.notice('rows-skipped', `had ${count} bad ${count === 1 ? 'row' : 'rows'}, skipped`);
  }
}
