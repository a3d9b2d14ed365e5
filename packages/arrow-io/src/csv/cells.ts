// Each parser takes a trimmed cell, and gives `undefined` for one that is not of its type.

const MISSING = new Set([
  '',
  'NaN',
  'nan',
  'NAN',
  'NA',
  'N/A',
  'n/a',
  '#N/A',
  '<NA>',
  'NaT',
  'null',
  'NULL',
  'None',
]);
const DECIMAL = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
const INFINITY = /^[-+]?inf(?:inity)?$/i;
const ISO_TIME =
  /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(\.\d+)?)? ?(?:Z|UTC|([-+])(\d\d)(?::?(\d\d))?)?)?$/;

export const isMissing = (cell: string): boolean => cell.length <= 4 && MISSING.has(cell);

export function parseNumber(cell: string): number | undefined {
  if (DECIMAL.test(cell)) return Number(cell);
  if (INFINITY.test(cell)) return cell[0] === '-' ? -Infinity : Infinity;
  return undefined;
}

export function parseBoolean(cell: string): number | undefined {
  const word = cell.toLowerCase();
  return word === 'true' ? 1 : word === 'false' ? 0 : undefined;
}

/** Microseconds since 1970. A time with no zone is UTC, where `Date.parse` would use the machine's zone. */
export function parseTime(cell: string): number | undefined {
  const match = ISO_TIME.exec(cell);
  if (!match) return undefined;
  const part = (i: number): number => Number(match[i] ?? 0);
  const date = new Date(0);
  const midnight = date.setUTCFullYear(part(1), part(2) - 1, part(3));
  if (date.getUTCMonth() !== part(2) - 1 || part(4) > 23 || part(5) > 59 || part(6) > 60) return undefined;
  if (part(9) > 23 || part(10) > 59) return undefined;
  const zoneMinutes = (match[8] === '-' ? -1 : 1) * (part(9) * 60 + part(10));
  const seconds = (part(4) * 60 + part(5) - zoneMinutes) * 60 + part(6);
  return midnight * 1e3 + seconds * 1e6 + Math.round(part(7) * 1e6);
}
