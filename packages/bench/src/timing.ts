export interface Timing {
  readonly seconds: number;
  readonly value: number;
}

/** The fastest of several runs. A slow job gets fewer, but never under two, since the first run compiles. */
export async function best(
  job: () => number | Promise<number>,
  runs = 5,
  budgetSeconds = 3,
): Promise<Timing> {
  const seconds: number[] = [];
  let value = NaN;
  while (seconds.length < 2 || (seconds.length < runs && seconds.reduce((a, b) => a + b) < budgetSeconds)) {
    const start = performance.now();
    value = await job();
    seconds.push((performance.now() - start) / 1000);
  }
  return { seconds: Math.min(...seconds), value };
}

export function formatSeconds(seconds: number): string {
  return seconds < 1 ? `${(1000 * seconds).toPrecision(3)} ms` : `${seconds.toPrecision(3)} s`;
}

/** Our time, and how many times longer each rival took. A rival that got another value voids the comparison. */
export function versus(
  ours: Timing,
  rivals: Record<string, Timing>,
  targets: Record<string, number> = {},
  agreement = 1e-9,
): string {
  const ratios = Object.entries(rivals).map(([name, { seconds, value }]) => {
    if (!(Math.abs(ours.value / value - 1) <= agreement))
      throw new Error(`we got ${ours.value}, ${name} ${value}`);
    const ratio = seconds / ours.seconds;
    const target =
      name in targets ? ` (target ${targets[name]}${ratio < targets[name] ? ', missed' : ''})` : '';
    return `${ratio.toFixed(ratio < 10 ? 2 : 1)}x ${name}${target}`;
  });
  return [formatSeconds(ours.seconds), ...ratios].join(', ');
}
