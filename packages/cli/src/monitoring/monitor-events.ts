import type { Comparison, Frame, Notice } from '@mongeflow/base';
import { fitMonitor, type SummaryEvent } from '@mongeflow/drift';
import { runMonitor } from '@mongeflow/drift/rx';
import { concatMap, map, Observable, type OperatorFunction, pipe, tap } from 'rxjs';
import { type ColumnFlags, requireOneRoleEach } from '../features.js';
import { columnNamed, type Listeners, nameOf, requireReadable } from '../inputs.js';
import type { Estimate } from '../methods.js';
import { counted } from '../output/text.js';
import { checkMonitorFlags, type MonitorFlags, settingsOf } from './flags.js';
import type { MonitorEvent } from './records.js';
import { judgeStream } from './sources.js';

export interface Extras extends Pick<Listeners, 'onProgress'> {
  /** The distances that each update carries. No verdict depends on them. */
  readonly estimates?: Record<string, OperatorFunction<Comparison, Estimate>>;
  /** Sees the stream's rows, with their times, keys and labels. */
  readonly onFrame?: (frame: Frame) => void;
  readonly onComparison?: (comparison: Comparison) => void;
}

type Flags = MonitorFlags & ColumnFlags;

function withoutLabel(frame: Frame, label: string | undefined): Frame {
  const labels = columnNamed(frame, label);
  return labels ? { ...frame, columns: frame.columns.filter((column) => column !== labels) } : frame;
}

function judge(
  reference: Frame | undefined,
  flags: Flags,
  { estimates = {}, onFrame, onComparison }: Extras,
): OperatorFunction<Frame, MonitorEvent> {
  return pipe(
    tap(onFrame),
    map((frame) => withoutLabel(frame, flags.label)),
    runMonitor(fitMonitor(reference, settingsOf(flags)), { estimates, onComparison }),
  );
}

function* closingEvents(
  stream: string,
  flags: Flags,
  summary: SummaryEvent,
  skipped: number,
): Generator<MonitorEvent> {
  const { rows, updates, unreferenced } = summary;
  const { referenceRows } = flags;
  if (updates === 0) {
    const hasOwnReference = flags.reference === undefined || unreferenced;
    const need = `${hasOwnReference ? 'a reference and ' : ''}one window of ${flags.window}`;
    const advice = rows > 0 ? `; ${hasOwnReference ? 'shorten the reference or ' : ''}lower --window` : '';
    const message = `${nameOf(stream)} has ${counted(rows, 'row')}, too few for ${need}${advice}`;
    yield { type: 'notice', code: 'no-window', message };
  }
  yield { ...summary, ...(referenceRows && { referenceRows }), ...(skipped > 0 && { skipped }) };
}

/** Everything that a monitor with these flags has to say of a stream, ending with its summary. */
export function monitorEvents(stream: string, flags: Flags, extras: Extras): Observable<MonitorEvent> {
  checkMonitorFlags(flags);
  requireOneRoleEach(flags);
  requireReadable(flags.reference, stream);
  return new Observable((subscriber) => {
    let skipped = 0;
    const listeners = {
      ...extras,
      onNotice: (notice: Notice) => subscriber.next({ type: 'notice', ...notice }),
      onSkipped: (path: string, count: number) => void (path === stream && (skipped = count)),
    };
    return judgeStream(stream, flags, listeners, (reference) => judge(reference, flags, extras))
      .pipe(
        concatMap((event) =>
          event.type === 'summary' ? closingEvents(stream, flags, event, skipped) : [event],
        ),
      )
      .subscribe(subscriber);
  });
}
