import Papa from 'papaparse';
import { countOf } from '../text/lines.js';

/** In order of preference. A space stands for any run of spaces and tabs. */
export const SEPARATORS = ['\t', ';', '|', ',', ' '];

const QUOTED = '"[^"]*(?:""[^"]*)*"?';
const SPACED_CELL = new RegExp(
  `${QUOTED}\\S*|\\d+[-/.]\\d+[-/.]\\d+ \\d\\d?:\\S+(?: [AP]M\\b)?|[^ \\t]+`,
  'g',
);

/** Splits text into cells with one separator. */
export class Tokenizer {
  readonly #parser: Papa.Parser;
  readonly #paddedQuote: RegExp;

  constructor(readonly separator: string) {
    const delimiter = separator === ' ' ? '\t' : separator;
    this.#parser = new Papa.Parser({ delimiter, newline: '\n', fastMode: false });
    const escaped = `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, '0')}`;
    this.#paddedQuote = new RegExp(`(^|${escaped}) *(${QUOTED})`, 'g');
  }

  /** The cells of one record, which has no final line break, or what is wrong with its quotes. */
  record(text: string): string[] | 'open' | 'malformed' {
    const tidy =
      this.separator === ' '
        ? (text.match(SPACED_CELL) ?? []).join('\t')
        : text.replace(this.#paddedQuote, '$1$2');
    const { data, errors }: Papa.ParseResult<string[]> = this.#parser.parse(`${tidy}\n`, 0, true);
    return errors.length > 0 ? 'malformed' : (data[0] ?? 'open');
  }

  /** The cells of many lines in one go, if each is plainly one record. */
  lines(text: string): string[][] | undefined {
    const hasQuotes = text.includes('"');
    if (this.separator === ' ') return undefined;
    if (hasQuotes && (text.includes(' "') || /^""$/m.test(text))) return undefined;
    const { data, errors, meta }: Papa.ParseResult<string[]> = this.#parser.parse(text, 0, true);
    if (errors.length > 0 || meta.cursor < text.length) return undefined;
    return hasQuotes && data.length !== countOf('\n', text) ? undefined : data;
  }
}
