import { MongeflowError } from '@mongeflow/base';
import Papa from 'papaparse';
import type { ByteReader } from '../bytes/byte-reader.js';
import { MAX_LINE_LENGTH } from '../limits.js';

/** Small enough that a piece's cells die young, which is what keeps garbage collection cheap. */
const PIECE_BYTES = 2 ** 16;

/** Rows of cells, with the line on which each starts. */
export interface Records {
  readonly rows: string[][];
  readonly lines: number[];
}

export const badLine = (name: string, line: number, fault: string): MongeflowError =>
  new MongeflowError('invalid-input', `${name} line ${line} ${fault}`);

function lineBreaksIn(cells: readonly string[]): number {
  let count = 0;
  for (const cell of cells) for (let at = -1; (at = cell.indexOf('\n', at + 1)) >= 0;) count++;
  return count;
}

/** Splits text into records as their lines arrive. Blank lines are skipped; a CR stays on the last cell. */
export async function* readRecords(bytes: ByteReader): AsyncGenerator<Records> {
  const { name } = bytes.input;
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const parser = new Papa.Parser({ delimiter: ',', newline: '\n', fastMode: false });
  let unparsed = '';
  let line = 1;

  function decodeText(piece: Uint8Array): string {
    try {
      return decoder.decode(piece, { stream: piece.length > 0 });
    } catch (cause) {
      throw new MongeflowError(
        'invalid-input',
        `${name} has bytes that are not UTF-8, on or after line ${line}; expected Arrow IPC, or CSV saved as UTF-8`,
        { cause },
      );
    }
  }

  function* parse(text: string): Generator<Records> {
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(text, 0, true);
    const hasQuotes = text.includes('"');
    const records: Records = { rows: [], lines: [] };
    const firstLine = line;
    let rawLines: string[] | undefined;
    for (const cells of data.slice(0, errors[0]?.row)) {
      // A line of just "" is a missing value, and the parser gives the same for a blank line.
      const isBlank =
        cells.length === 1 &&
        cells[0].trim() === '' &&
        !(hasQuotes && (rawLines ??= text.split('\n'))[line - firstLine].includes('"'));
      if (!isBlank) {
        records.rows.push(cells);
        records.lines.push(line);
      }
      line += hasQuotes ? 1 + lineBreaksIn(cells) : 1;
    }
    if (records.rows.length > 0) yield records;
    if (errors.length > 0)
      throw badLine(
        name,
        line,
        'has text after a closing quote; expected a comma, or "" for a quote in a cell',
      );
    unparsed = unparsed.slice(meta.cursor);
  }

  for (let ended = false; !ended;) {
    const piece = await bytes.some(PIECE_BYTES);
    ended = piece.length === 0;
    const text = decodeText(piece) + (ended ? '\n' : '');
    bytes.report(bytes.position);
    unparsed += text;
    if (text.includes('\n')) yield* parse(unparsed.slice(0, unparsed.lastIndexOf('\n') + 1));
    if (unparsed.length > MAX_LINE_LENGTH) {
      throw new MongeflowError(
        'too-large',
        `${name} line ${line} runs past ${MAX_LINE_LENGTH} characters; expected a line break or a closing quote`,
      );
    }
  }
  if (unparsed !== '') throw badLine(name, line, 'opens a quote that is never closed');
}
