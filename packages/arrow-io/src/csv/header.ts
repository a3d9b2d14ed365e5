import { MongeflowError } from '@mongeflow/base';
import { describeValue } from '@mongeflow/base/internal';
import { MAX_COLUMNS } from '../limits.js';
import { parseNumber, parseTime } from './cells.js';
import { badLine } from './records.js';

const OTHER_SEPARATORS = { ';': 'semicolons', '\t': 'tabs', '|': 'bars' };

const isValue = (cell: string): boolean => (parseNumber(cell) ?? parseTime(cell)) !== undefined;

/** pandas names the columns of a bare matrix 0, 1, 2 and so on. */
const isNumbering = (names: string[]): boolean =>
  names.length > 1 && names.every((name, i) => name === String(i));

/** The column names. A first line that is not a comma-separated header is refused, lest it be misread. */
export function readHeader(cells: string[], name: string, line: number): string[] {
  const names = cells.map((cell) => cell.trim());
  const text = names.join(',');
  const refuse = (fault: string): Error => badLine(name, line, fault);
  if (text.includes('\0')) throw refuse('is not text; expected Arrow IPC, or CSV saved as UTF-8');
  if (/^(?:\{|\[\s*(?:$|[[{"\d-]))/.test(text))
    throw refuse('looks like JSON, which is not supported; expected Arrow IPC or CSV');
  if (/\r(?!\n)/.test(text)) throw refuse('ends with a bare carriage return; expected LF or CRLF');
  for (const [separator, plural] of Object.entries(OTHER_SEPARATORS)) {
    if (text.split(separator).length > names.length)
      throw refuse(`is separated by ${plural}, which is not supported; expected commas`);
  }
  if (names.length > MAX_COLUMNS) {
    throw new MongeflowError(
      'too-large',
      `${name} has ${names.length} columns; expected at most ${MAX_COLUMNS}`,
    );
  }
  const given = names.filter((column) => column !== '');
  if (given.length === 0) throw refuse('names no columns; expected a header');
  if (2 * given.filter(isValue).length > given.length && !isNumbering(given))
    throw refuse(
      `holds values, such as ${describeValue(given.find(isValue))}; expected a header of column names`,
    );
  const seen = new Set<string>();
  for (const column of given) {
    if (seen.has(column))
      throw refuse(`names column ${describeValue(column)} twice; expected distinct names`);
    seen.add(column);
  }
  return names;
}
