/** The unit of durations, which alone converts to and from others. */
export const DURATION = 'milliseconds';

const MILLISECONDS = new Map(
  Object.entries({ ns: 1e-6, µs: 1e-3, us: 1e-3, ms: 1, s: 1e3, sec: 1e3, m: 6e4, min: 6e4, h: 36e5, '': 1 }),
).set(DURATION, 1);
const CLOCK = /^(-?)(?:(\d+) days?,? )?(?:(\d+):)?(\d+):([0-5]\d(?:\.\d+)?)$/;
/** ISO 8601, or at least two parts, as in 3h 20m. */
const PARTS =
  /^(-?)(?:P(?=T?\d)|(?=\d+[dhm]\D*\d))(?:(\d+)d ?)?T?(?:(\d+)h ?)?(?:(\d+)m(?:in)? ?)?(?:([\d.]+)s)?$/i;

/** Milliseconds, or NaN. */
export function parseDuration(cell: string): number {
  const [, sign, days = 0, hours = 0, minutes = 0, seconds = 0] = CLOCK.exec(cell) ?? PARTS.exec(cell) ?? [];
  return sign === undefined
    ? NaN
    : (sign ? -1e3 : 1e3) * (((+days * 24 + +hours) * 60 + +minutes) * 60 + +seconds);
}

/** What takes a number from one unit to the other, if either is that of durations, or else NaN. */
export const durationFactor = (from = '', to = ''): number =>
  from === DURATION || to === DURATION ? Number(MILLISECONDS.get(from)) / Number(MILLISECONDS.get(to)) : NaN;
