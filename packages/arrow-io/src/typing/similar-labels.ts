/** More labels than this are ids, in which case matters. */
const MOST_LABELS = 1000;

const fold = (label: string): string => label.normalize('NFKC').toLowerCase().replace(/\.$/, '');

/** Finds the known label from which a new one differs only as people's typing does. Such a change may be real drift. */
export function twinFinder(known: readonly string[] = []): (label: string) => string | undefined {
  if (known.length === 0 || known.length > MOST_LABELS) return () => undefined;
  const exact = new Set(known);
  const folded = new Map(known.map((label) => [fold(label), label]));
  return (label) => (exact.has(label) || exact.has(label.normalize()) ? undefined : folded.get(fold(label)));
}
