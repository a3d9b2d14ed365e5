import type { Matrix } from './samples.js';

/** Row numbers in a stream, counted from 0. The end is excluded. */
export type RowRange = readonly [start: number, end: number];

/** A window's rows beside the reference, as `against` emits them. */
export interface Comparison {
  readonly rows: RowRange;
  /** The `x` of every distance. Another object than last time makes estimators start afresh. */
  readonly reference: Matrix;
  /** The `y` of every distance. */
  readonly samples: Matrix;
  /** How many rows a bounded queue has dropped so far. Absent while there are none. */
  readonly dropped?: number;
}

/**
 * How a window differs from the one before: that one's first `left` rows are gone, and this one's last
 * `entered` rows are new. Where nothing is shared, as in the first window, `entered` counts every row.
 */
export interface WindowChange {
  readonly left: number;
  readonly entered: number;
}

/** Compares one window after another with the reference that it was made for. */
export interface Estimator<Result> {
  /** The window is finite, as wide as the reference, and never overwritten. Its length may vary. */
  update(window: Matrix, change: WindowChange): Result;
  /** Gives back working memory. No update follows. */
  close(): void;
}

/** Plain data from which another thread can make the same operator: `(await import(module))[name](options)`. */
export interface EstimatorSpec {
  readonly module: string;
  readonly name: string;
  readonly options: object;
}
