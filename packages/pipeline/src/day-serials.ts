/** The years 1970 to 2100, in the days since 1899-12-30 that spreadsheets count. */
const SERIALS = [25_569, 73_051];

/** Whether every value that is present could be a date that a spreadsheet wrote as a number. */
export function mayBeDaySerials(values: Float64Array): boolean {
  return values.some(Number.isFinite) && !values.some((value) => value < SERIALS[0] || value > SERIALS[1]);
}
