import type { Summary } from '../monitoring/records.js';
import { counted, formatCount } from './text.js';

const WHY_LEFT_OVER = {
  late: 'late',
  untimed: 'without a usable time',
  unkeyed: 'without a key',
  overMaxKeys: 'beyond --max-keys',
} satisfies Partial<Record<keyof Summary, string>>;

const REASONS = Object.keys(WHY_LEFT_OVER) as (keyof typeof WHY_LEFT_OVER)[];

/** Says that a run without incidents is no all-clear, where that is so. */
export function incompleteText(summary: Summary): string | undefined {
  if (!summary.incomplete || summary.incidents > 0) return undefined;
  const rows = REASONS.reduce((sum, reason) => sum + (summary[reason] ?? 0), summary.undecided ?? 0);
  if (rows > 0) return `not an all-clear: ${counted(rows, 'row')} got no verdict`;
  return 'not an all-clear: this run had no rows, or too few, for a verdict';
}

export function countsText(summary: Summary): string {
  const { rows, updates, incidents, leftover, skipped, referenceRows, unreferenced, undecided } = summary;
  const reasons = REASONS.flatMap((reason) => {
    const count = summary[reason];
    return count ? [`${formatCount(count)} ${WHY_LEFT_OVER[reason]}`] : [];
  });
  return [
    [counted(rows, 'row'), counted(updates, 'update'), counted(incidents, 'incident')].join(', '),
    skipped && `${counted(skipped, 'bad row')} skipped`,
    referenceRows && `${counted(referenceRows, 'row')} taken as the reference`,
    unreferenced && `${counted(unreferenced, 'window')} not judged while a reference was gathered`,
    leftover &&
      `${counted(leftover, 'row')} in no window${reasons.length > 0 ? ` (${reasons.join(', ')})` : ''}`,
    undecided && `${counted(undecided, 'row')} in windows with no verdict`,
  ]
    .filter(Boolean)
    .join('; ');
}

export function summaryText(summary: Summary): string {
  return [countsText(summary), incompleteText(summary)].filter(Boolean).join('; ');
}
