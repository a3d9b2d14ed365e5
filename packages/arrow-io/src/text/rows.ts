/** Text as it was written or, from JSON, a number or an embedding. */
export type Cell = string | number | readonly (number | null)[];
export type Row = readonly Cell[];

/** A cell as trimmed text. An embedding says nothing of how values are spelled. */
export const textOf = (cell: Cell): string => (typeof cell === 'object' ? '' : String(cell).trim());

/** Rows whose plain numbers have been read already. */
export interface PlainRows {
  readonly rows: number;
  /** How many numbers were read in each row. */
  readonly numberCounts: Int32Array;
  /** A column's numbers, with NaN for each cell that is left to read. */
  numbersOf(position: number): Float64Array;
  cell(row: number, position: number): string;
}
