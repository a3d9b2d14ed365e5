/** Holds the rows of the window that is being filled. */
export interface RowStore<Rows> {
  /** Checks and keeps rows `start` up to `end` of a batch. `streamRow` numbers the first of them. */
  append(batch: Rows, start: number, end: number, streamRow: number): void;
  dropOldest(rows: number): void;
  /** All rows held. Later calls never change the result. */
  view(): Rows;
}
