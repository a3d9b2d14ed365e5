import { type CellObject, SSF, utils } from '@e965/xlsx';
import { MongeflowError } from '@mongeflow/base';
import { MAX_SHEET_CELLS } from '../limits.js';
import { isFilled, type Sheet } from './workbook.js';

const PIECE_LENGTH = 2 ** 16;
const DAY_MILLISECONDS = 86_400_000;
/** The day numbers of 1 January 1970, in the two systems of dates. */
const [FROM_1900, FROM_1904] = [25_569, 24_107];
/** What a number format shows as it stands, and its colours and locales. */
const LITERALS = /"[^"]*"|[\\_*].|\[[^\]]*\]/g;
/** As many as a spreadsheet keeps. */
const DIGITS = 15;

type NumberWriter = (value: number) => string;

/** Writes numbers with the meaning that a format gives them, but not with its rounding or its local spelling. */
function numberWriter(format: string, { isFrom1904 }: Sheet, decimal: string): NumberWriter {
  const codes = format.replace(LITERALS, '');
  const plain: NumberWriter = decimal === '.' ? String : (value) => String(value).replace('.', decimal);
  const shown: NumberWriter = (value) => SSF.format(format, value, { date1904: isFrom1904 }) || plain(value);
  if (SSF.is_date(format)) {
    // A time of day, a duration or the name of a month is no moment.
    if (!/[dy]/i.test(codes)) return shown;
    const epoch = isFrom1904 ? FROM_1904 : FROM_1900;
    return (days) => {
      // Spreadsheets count a 29 February 1900, as day 60.
      const correction = !isFrom1904 && days < 60 ? 1 : 0;
      const date = new Date(Math.round((days + correction - epoch) * DAY_MILLISECONDS));
      return date.toJSON()?.replace(/(?:T00:00:00)?\.000Z$|Z$/, '') ?? plain(days);
    };
  }
  if (codes.includes('%')) return (value) => `${plain(Number((100 * value).toPrecision(DIGITS)))}%`;
  // Codes, such as postal ones, are padded with zeros.
  return /^00+$/.test(format) ? (value) => (Number.isInteger(value) ? shown : plain)(value) : plain;
}

const quoted = (text: string): string => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

/** The columns from the first that has a value to the last. */
function usedColumns({ rows }: Sheet): [start: number, end: number] {
  let [start, end] = [Infinity, 0];
  rows.forEach((row) =>
    row?.forEach((cell, column) => {
      if (!isFilled(cell)) return;
      start = Math.min(start, column);
      end = Math.max(end, column + 1);
    }),
  );
  return [start, end];
}

/** A sheet in pieces of CSV, with a line for each row from the first. */
export function* sheetText(sheet: Sheet, origin: string, decimal = '.'): Generator<string> {
  const writers = new Map<string, NumberWriter>();

  function cellText(cell: CellObject, row: number, column: number): string {
    const { t: type, v: value, z: format = 'General' } = cell;
    if (cell.f !== undefined && (value === undefined || type === 'z')) {
      throw new MongeflowError(
        'invalid-input',
        `${origin} cell ${utils.encode_cell({ r: row, c: column })} has a formula with no saved value; ` +
          'open the workbook in a spreadsheet and save it again',
      );
    }
    if (value === undefined || type === 'z') return '';
    if (type === 'b' || type === 'e') return utils.format_cell(cell);
    if (typeof value !== 'number') return String(value);
    let write = writers.get(String(format));
    if (!write) writers.set(String(format), (write = numberWriter(String(format), sheet, decimal)));
    return write(value);
  }

  const [start, end] = usedColumns(sheet);
  const last = sheet.rows.findLastIndex((row) => row?.some(isFilled));
  if ((last + 1) * (end - start) > MAX_SHEET_CELLS) {
    const range = utils.encode_range({ r: 0, c: start }, { r: last, c: end - 1 });
    throw new MongeflowError(
      'too-large',
      `${origin} has values all over ${range}; expected at most ${MAX_SHEET_CELLS} cells. Clear any that lie outside the table`,
    );
  }
  let text = '';
  for (let row = 0; row <= last; row++) {
    // A row that nothing was written in is a blank line, and not a row of missing values.
    if (!sheet.rows[row]?.some(isFilled)) {
      text += '\n';
      continue;
    }
    for (let column = start; column < end; column++) {
      const cell = sheet.rows[row]?.[column];
      text += (cell ? quoted(cellText(cell, row, column)) : '') + (column + 1 < end ? ',' : '\n');
      if (text.length < PIECE_LENGTH) continue;
      yield text;
      text = '';
    }
  }
  yield text;
}
