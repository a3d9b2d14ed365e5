/** In place of a decimal mark's code, for a column of numbers that has not shown its mark. */
export const NO_MARK = -1;

const POINT = 46;
const COMMA = 44;
/** Without a leading zero, which the column has to hear of. */
const INTEGER = /^-?(?:0|[1-9]\d*)$/;
const WITH_COMMA = /^-?\d+,\d+$/;

/** The common case of `parseNumber`, for an untrimmed cell and the decimal mark's code, or NaN. */
export function parsePlainCell(cell: string, mark: number): number {
  // The point rules out what else JavaScript reads as a number: blanks, and prefixes such as 0x.
  if ((mark === POINT && cell.includes('.')) || INTEGER.test(cell)) return +cell;
  return mark === COMMA && WITH_COMMA.test(cell) ? +cell.replace(',', '.') : NaN;
}
