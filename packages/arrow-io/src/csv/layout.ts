export interface Layout {
  readonly separator: string;
  /** One for each cell of a row, and `''` for a column that is left out. */
  readonly names: string[];
  /** The header's cells as written, unless a row might have the same. */
  readonly header?: string[];
  /** The line that fixed the number of columns. */
  readonly widthLine: number;
  /** The line from which rows are read. */
  readonly firstLine: number;
}
