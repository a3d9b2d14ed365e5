import type { TimeRange } from '@mongeflow/base';
import type { FrameWindow } from '@mongeflow/pipeline';
import { extent, pickRows, pickValues, rowsWhere } from '@mongeflow/pipeline/internal';

/** What is left of a window without the rows of a reference that leads the stream, which end at `leading`. */
export function afterLeadingRows(window: FrameWindow, leading: number): FrameWindow | undefined {
  const { frame, rows, time, cut } = window;
  const { rowNumbers, rowTimes } = cut;
  const kept = rowsWhere(frame.rows, (row) => (rowNumbers?.[row] ?? rows[0] + row) >= leading);
  if (kept.length === 0) return undefined;
  const times = rowTimes && pickValues(rowTimes, kept);
  const numbers = rowNumbers && pickValues(rowNumbers, kept);
  return {
    ...window,
    rows: [numbers ? (extent(numbers)?.[0] ?? leading) : leading, rows[1]],
    time: cut.unit === 'rows' ? times && extent(times) : time,
    frame: pickRows(frame, kept),
    cut: { ...cut, rowNumbers: numbers, rowTimes: times },
  };
}

/** Whether the next window is to hold all the rows that are `left` of this one. */
export function isInNextWindow(left: FrameWindow, { rows, time, cut, partial }: FrameWindow): boolean {
  if (partial) return false;
  if (cut.unit === 'rows') return left.rows[0] >= rows[0] + cut.hop;
  return (left.cut.rowTimes as Float64Array)[0] >= (time as TimeRange)[0] + cut.hop;
}
