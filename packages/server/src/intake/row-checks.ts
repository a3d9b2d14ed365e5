import { type CategoryColumn, type Column, type Frame, MongeflowError } from '@mongeflow/base';
import { columnFinder, describeValue } from '@mongeflow/base/internal';
import type { MonitorModel, MonitorSettings } from '@mongeflow/drift';
import { alignColumns, keyAt, readTimes, widthOf } from '@mongeflow/pipeline/internal';

export const BODY = 'the body';

/** A value may be this many times the reference's largest. Scaled and raised to the sixth power, it stays finite. */
const MOST_TIMES_REFERENCE = 1e50;
const LONGEST_KEY = 1000;
const [EARLIEST, LATEST] = ['0000-01-01T00:00:00Z', '9999-12-31T23:59:59.999Z'].map(Date.parse);

function refuse({ name }: Column, row: number, found: unknown, expected: string): never {
  throw new MongeflowError(
    'out-of-range',
    `column ${describeValue(name)} of ${BODY} holds ${describeValue(found)} at row ${row}; expected ${expected}`,
  );
}

function boundOf(column: Column): number {
  if (column.kind === 'category') return Infinity;
  const largest = column.values.reduce(
    (most, value) => (Number.isFinite(value) ? Math.max(most, Math.abs(value)) : most),
    0,
  );
  return Math.min((largest || 1) * MOST_TIMES_REFERENCE, Number.MAX_VALUE / 2);
}

function requireWithin(column: Column, bound: number, firstRow: number): void {
  if (column.kind === 'category') return;
  const { values } = column;
  for (let i = 0; i < values.length; i++) {
    if (Math.abs(values[i]) > bound && Number.isFinite(values[i])) {
      const expected = `a size of at most ${bound.toPrecision(2)}, since larger values overflow`;
      refuse(column, firstRow + Math.floor(i / widthOf(column)), values[i], expected);
    }
  }
}

/** Keys become labels, so that bodies which give them as numbers and as text belong to one stream. */
function asKeys(column: Column, rows: number, firstRow: number): CategoryColumn {
  const codeOf = new Map<string, number>();
  const codes = new Int32Array(rows).fill(-1);
  for (let row = 0; row < rows; row++) {
    const key = keyAt(column, row, BODY, firstRow);
    if (key === undefined) continue;
    if (key.length > LONGEST_KEY)
      refuse(column, firstRow + row, key, `a key of at most ${LONGEST_KEY} characters`);
    if (!codeOf.has(key)) codeOf.set(key, codeOf.size);
    codes[row] = codeOf.get(key) as number;
  }
  return { kind: 'category', name: column.name, codes, labels: [...codeOf.keys()] };
}

function asTimes(column: Column, rows: number, firstRow: number, unit: MonitorSettings['timeUnit']): Column {
  const values = readTimes(column, rows, unit);
  if (column.kind !== 'category') {
    const row = values.findIndex(
      (time, row) => !(time >= EARLIEST && time <= LATEST) && !Number.isNaN(column.values[row]),
    );
    if (row >= 0) refuse(column, firstRow + row, column.values[row], 'a time in the years 0 to 9999');
  }
  return { kind: 'time', name: column.name, values };
}

/** The reference's columns that are compared. */
export function featuresOf({ reference, settings: { time, by } }: MonitorModel): Column[] {
  const findRole = columnFinder([time, by].flatMap((name) => name ?? []));
  return (reference?.columns ?? []).filter(({ name, kind }) => kind !== 'time' && findRole(name) < 0);
}

/**
 * Makes the function that gives a body's frame the names, order and kinds that every other body has. It refuses what
 * the monitor would take now and fail on later, when another sender's rows close the window.
 */
export function rowChecker(model: MonitorModel): (frame: Frame, firstRow: number) => Frame {
  const { time, timeUnit, by } = model.settings;
  const features = featuresOf(model);
  const bounds = features.map(boundOf);
  return (frame, firstRow) => {
    const { rows } = frame;
    const find = columnFinder(frame.columns.map(({ name }) => name));
    const named = (name: string): Column => ({ ...frame.columns[find(name)], name });
    const columns = [...alignColumns(frame, features, BODY).columns];
    columns.forEach((column, k) => requireWithin(column, bounds[k], firstRow));
    if (time !== undefined) columns.push(asTimes(named(time), rows, firstRow, timeUnit));
    if (by !== undefined) columns.push(asKeys(named(by), rows, firstRow));
    return { rows, columns };
  };
}
