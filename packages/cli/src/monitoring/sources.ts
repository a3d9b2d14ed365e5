import { type Frame, MongeflowError } from '@mongeflow/base';
import { defer, map, mergeMap, type Observable, type OperatorFunction, pipe } from 'rxjs';
import { type ColumnFlags, featuresOf, ownSelection, readReference } from '../features.js';
import { columnNamed, type Listeners, nameOf, readFrames } from '../inputs.js';
import { counted, formatCount } from '../output/text.js';
import { usingFirstRows } from './first-rows.js';
import type { MonitorFlags } from './flags.js';

/** A moving reference without a seed has its features chosen from so many rows. */
const ROWS_TO_CHOOSE_FEATURES = 200;

/** Reads the reference and the stream, and hands the stream's features, times, keys and labels to `judge`. */
export function judgeStream<Output>(
  stream: string,
  flags: MonitorFlags & ColumnFlags,
  listeners: Listeners,
  judge: (reference?: Frame) => OperatorFunction<Frame, Output>,
): Observable<Output> {
  const { reference: path, referenceRows } = flags;
  if (path !== undefined) {
    return defer(() => readReference(path, stream, flags, listeners)).pipe(
      mergeMap(({ reference, selection }) => readFrames(stream, selection, listeners).pipe(judge(reference))),
    );
  }

  function judgeByHead(head: Frame): OperatorFunction<Frame, Output> {
    if (referenceRows !== undefined && head.rows < referenceRows) {
      throw new MongeflowError(
        'empty-samples',
        `${nameOf(stream)} has ${counted(head.rows, 'row')}; expected more than the ${formatCount(referenceRows)} of the reference. Lower --reference-rows`,
      );
    }
    if (head.rows === 0) return judge();
    const reference = featuresOf(head, flags, listeners);
    const used = new Set([
      ...reference.columns,
      columnNamed(head, flags.time),
      columnNamed(head, flags.label),
    ]);
    const unused = new Set(head.columns.flatMap((column) => (used.has(column) ? [] : column.name)));
    return pipe(
      map(({ rows, columns }: Frame) => ({ rows, columns: columns.filter(({ name }) => !unused.has(name)) })),
      judge(referenceRows === undefined ? undefined : reference),
    );
  }
  const past = flags.rolling ?? flags.earlier;
  const headRows =
    referenceRows ?? Math.min(ROWS_TO_CHOOSE_FEATURES, typeof past === 'number' ? past : Infinity);
  return readFrames(stream, ownSelection(stream, flags), listeners).pipe(
    usingFirstRows(headRows, judgeByHead),
  );
}
