import { type Comparison, MongeflowError } from '@mongeflow/base';
import type { Length } from '@mongeflow/base/internal';
import { alphaFor } from '../judge/budget.js';
import type { Examination } from '../judge/examine.js';
import { LEAST_ALPHA, type Settings } from '../options.js';
import type { SegmentState } from './state.js';

/** The hop, as a share of the window. */
export const hopShare = ({ cut }: Comparison): number => (cut ? cut.hop / cut.size : 1);

/** A duration becomes rows at this window's pace or, for windows of so many rows, at the stream's pace so far. */
function budgetInRows(budget: Length, comparison: Comparison, origin: SegmentState['origin']): number {
  const { cut, time, rows, samples } = comparison;
  if (budget.unit === 'rows') return budget.length;
  if (cut?.unit === 'milliseconds') return (budget.length * samples.rows) / cut.size;
  if (!time || origin.time === undefined) {
    throw new MongeflowError(
      'invalid-option',
      'falseAlarmEvery is a duration, but the windows have no times; expected a time column',
    );
  }
  // While all rows share one time, as with dates, the pace is unknown: a window is then taken to last a day.
  const elapsed = time[1] > origin.time ? time[1] - origin.time : 864e5;
  return (budget.length * Math.max(rows[1] - origin.row - 1, 1)) / elapsed;
}

/** The share of such windows that may be flagged, and the budget in rows that this follows from, if any. */
export function windowAlpha(
  { alpha, budget }: Settings,
  comparison: Comparison,
  { frame, calibration, plan }: Examination,
  origin: SegmentState['origin'],
): { alpha: number; every?: number } {
  if (!budget) return { alpha };
  const every = budgetInRows(budget, comparison, origin);
  const rows = {
    every,
    window: frame.rows,
    hop: frame.rows * hopShare(comparison),
    referenceRows: calibration.rows,
  };
  return { alpha: Math.max(alphaFor(rows, plan.typicalWeight), LEAST_ALPHA), every };
}
