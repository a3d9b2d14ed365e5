import type { Frame, Matrix } from '@mongeflow/base';
import type { Calibration } from '../calibration/calibrate.js';
import type { Totals } from '../signals/totals.js';
import type { Stretch } from './recent-rows.js';

/** What belongs to one reference, and is worked out anew for the next. */
export interface Bearings {
  /** What the comparisons carry, to tell when it is replaced. */
  readonly given: Matrix;
  readonly reference: Frame;
  readonly calibration: Calibration;
}

/** All that a monitor of one segment carries from one window to the next. It is never changed in place. */
export interface SegmentState {
  readonly bearings: Bearings;
  readonly baseline: number;
  /** The last window's points, by which its overlap with the next is known, and its totals. Not saved. */
  readonly last?: { readonly samples: Matrix; readonly totals: Totals };
  readonly recent: readonly Stretch[];
  /** No onset is looked for up to this position, where the last incident ended. */
  readonly settled: number;
  readonly incident?: {
    readonly onsetTime?: number;
    readonly calmWindows: number;
    readonly blamed: readonly string[];
  };
  /** The first window's first row and time, which give the stream's pace. */
  readonly origin: { readonly row: number; readonly time?: number };
  /** The topics of the notices given so far. */
  readonly told: readonly string[];
}
