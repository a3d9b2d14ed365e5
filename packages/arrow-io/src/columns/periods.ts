import { type Data, makeData, Struct, TimestampMicrosecond, Type } from 'apache-arrow';
import { UNREAD_TYPE } from './arrow-types.js';
import type { NamedData } from './named-batch.js';
import { numbersOf } from './numbers.js';

// pandas stores a period as a count of its frequency's unit, from the period that holds the start of 1970.

const EXTENSION_NAME = 'ARROW:extension:name';
const EXTENSION_METADATA = 'ARROW:extension:metadata';
/** A multiple, as in 15min, does not change the unit. The anchor is the month or the day that ends a period. */
const FREQUENCY = /"freq":\s*"\d*([A-Za-z]+)(?:-([A-Z]{3}))?"/;

const MONTHS = ['JAN', 'FEB', 'MAR', 'APR', 'MAY', 'JUN', 'JUL', 'AUG', 'SEP', 'OCT', 'NOV', 'DEC'];
const WEEKDAYS = ['SUN', 'MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT'];
const DAY = 86_400e6;
/** With the spellings of pandas before 2.2. */
const MONTHS_IN = new Map(Object.entries({ Y: 12, YE: 12, A: 12, Q: 3, QE: 3, M: 1, ME: 1 }));
const MICROSECONDS_IN = new Map(
  Object.entries({
    ...{ D: DAY, h: 3600e6, min: 60e6, s: 1e6, ms: 1e3, us: 1, ns: 1e-3 },
    ...{ H: 3600e6, T: 60e6, S: 1e6, L: 1e3, U: 1, N: 1e-3 },
  }),
);

/** From a period's count to its start, in microseconds since 1970. */
function startFinder(unit: string, anchor?: string): ((count: number) => number) | undefined {
  const [months, microseconds] = [MONTHS_IN.get(unit), MICROSECONDS_IN.get(unit)];
  const [lastMonth, lastDay] = [MONTHS.indexOf(anchor ?? 'DEC'), WEEKDAYS.indexOf(anchor ?? 'SUN')];
  if (microseconds) return (count) => Math.round(count * microseconds);
  if (months && lastMonth >= 0) return (count) => 1e3 * Date.UTC(1970, count * months + lastMonth - 11);
  // 1970 began on a Thursday, in the week that pandas counts as 1 if weeks end on Sunday.
  if (unit === 'W' && lastDay >= 0) return (count) => (7 * count + lastDay - 10) * DAY;
  if (unit === 'B') return (count) => (count + 2 * Math.floor((count + 3) / 5)) * DAY;
  return undefined;
}

export const isPeriod = (metadata?: Map<string, string>): boolean =>
  metadata?.get(EXTENSION_NAME) === 'pandas.period';

function startsOf(counts: Float64Array, startOf: (count: number) => number): Data {
  const { length } = counts;
  const [data, nullBitmap] = [new BigInt64Array(length), new Uint8Array(Math.ceil(length / 64) * 8)];
  counts.forEach((count, row) => {
    const start = startOf(count);
    if (Number.isNaN(start)) return;
    data[row] = BigInt(start);
    nullBitmap[row >> 3] |= 1 << (row & 7);
  });
  return makeData({ type: new TimestampMicrosecond(), length, nullCount: -1, nullBitmap, data });
}

/** A column of pandas' periods as the times at which they start. An unknown frequency is an unsupported type. */
export function periodStarts({ name, data, metadata }: NamedData): NamedData {
  if (data.type.typeId === Type.Null) return { name, data };
  const description = metadata?.get(EXTENSION_METADATA) ?? '';
  const [, unit = '', anchor] = FREQUENCY.exec(description) ?? [];
  const startOf = startFinder(unit, anchor);
  if (startOf) return { name, data: startsOf(numbersOf(data), startOf) };
  return {
    name,
    data: makeData({ type: new Struct([]), length: data.length, children: [] }),
    metadata: new Map([[UNREAD_TYPE, `pandas.period ${description}`]]),
  };
}
