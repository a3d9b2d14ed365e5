import { CFB, type CellObject, parse_zip, type ParsingOptions, type WorkBook } from '@e965/xlsx';
import { MongeflowError } from '@mongeflow/base';
import { columnFinder, describeValue, listNames } from '@mongeflow/base/internal';
import type { ReadOptions } from '../options.js';
import { optionName } from '../text/faults.js';

declare module '@e965/xlsx' {
  /** Reads an archive that is already unpacked. The library exports it without a type. */
  export function parse_zip(archive: unknown, options: ParsingOptions): WorkBook;
}

export interface Sheet {
  /** From row 1 and column A, with holes where there is no cell. */
  readonly rows: readonly (readonly (CellObject | undefined)[] | undefined)[];
  /** Whether days are counted from 1904, as on early Macs. */
  readonly isFrom1904: boolean;
}

/** A cell that only has a style is not filled. */
export const isFilled = (cell?: CellObject): boolean => cell?.v !== undefined || cell?.f !== undefined;

/** Values and number formats, with formulas and empty cells to show a formula that has no saved value. */
const CELL_OPTIONS: ParsingOptions = {
  dense: true,
  cellNF: true,
  cellText: false,
  cellHTML: false,
  cellFormula: true,
  sheetStubs: true,
};

function parserOf(parts: Map<string, Uint8Array>, file: string): (options: ParsingOptions) => WorkBook {
  const archive: unknown = CFB.utils.cfb_new();
  for (const [path, contents] of parts) CFB.utils.cfb_add(archive, path, contents, { unsafe: true });
  return (options) => {
    try {
      return parse_zip(archive, options);
    } catch (cause) {
      const message = `${file} is a damaged or unsupported workbook: ${(cause as Error).message ?? cause}`;
      throw new MongeflowError('invalid-input', message, { cause });
    }
  };
}

function positionOf(wanted: string, names: readonly string[], file: string): number {
  const named = columnFinder(names)(wanted);
  if (named >= 0) return named;
  if (/^[1-9]\d*$/.test(wanted) && Number(wanted) <= names.length) return Number(wanted) - 1;
  throw new MongeflowError(
    'invalid-input',
    `${file} has no sheet ${describeValue(wanted)}; set ${optionName('sheet')} to one of ${listNames(names)}, or to its number from 1`,
  );
}

/** The sheet asked for, or the first that is not hidden. No other sheet's cells are parsed. */
export function readSheet(
  parts: Map<string, Uint8Array>,
  file: string,
  { sheet, onNotice }: ReadOptions,
): Sheet {
  const parse = parserOf(parts, file);
  const { SheetNames: names, Workbook: settings } = parse({ sheets: [] });
  const shown = names.filter((_, i) => !settings?.Sheets?.[i]?.Hidden);
  const name = sheet === undefined ? (shown[0] ?? names[0]) : names[positionOf(sheet, names, file)];
  // The library leaves out a sheet that it cannot parse.
  const cells = parse({ ...CELL_OPTIONS, sheets: [name] }).Sheets[name];
  if (!cells)
    throw new MongeflowError(
      'invalid-input',
      `${file} sheet ${describeValue(name)} is damaged or unsupported`,
    );
  const rows: Sheet['rows'] = cells['!data'] ?? [];
  const others = shown.filter((other) => other !== name);
  const choice = others.length > 0 ? `; ${optionName('sheet')} chooses another: ${listNames(others)}` : '';
  if (!rows.some((row) => row?.some(isFilled)))
    throw new MongeflowError('empty-samples', `${file} sheet ${describeValue(name)} is empty${choice}`);
  if (sheet === undefined && choice)
    onNotice?.({
      code: 'first-sheet',
      message: `${file} is read from its first sheet, ${describeValue(name)}${choice}`,
    });
  return { rows, isFrom1904: Boolean(settings?.WBProps?.date1904) };
}
