import type { SummaryEvent } from '@mongeflow/drift';

/** Why a row is in no window, as the summary names it. */
export const LEFT_OUT_REASONS = ['late', 'untimed', 'unkeyed', 'overMaxKeys'] as const;

/** How many rows were left out, for each reason that has any. */
export type LeftOut = Pick<SummaryEvent, (typeof LEFT_OUT_REASONS)[number]>;

/** The codes of the notices that name such rows. */
export const LEFT_OUT_NOTICES = [
  'late-rows',
  'mostly-late',
  'time-jump',
  'untimed-rows',
  'unkeyed-rows',
  'too-many-keys',
];

export function leftOutSince(before: LeftOut, after: LeftOut): LeftOut | undefined {
  const added = LEFT_OUT_REASONS.map(
    (reason) => [reason, (after[reason] ?? 0) - (before[reason] ?? 0)] as const,
  );
  const present = added.filter(([, rows]) => rows > 0);
  return present.length > 0 ? Object.fromEntries(present) : undefined;
}
