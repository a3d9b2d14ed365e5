import type { Comparison, Frame, Notice } from '@mongeflow/base';
import { detectDrift } from '@mongeflow/drift/rx';
import { against, type FrameWindow, windows } from '@mongeflow/pipeline';
import { concatWith, defer, filter, map, Observable, type OperatorFunction, tap } from 'rxjs';
import { type ColumnFlags, requireOneRoleEach } from '../features.js';
import { columnNamed, type Listeners, nameOf, requireReadable } from '../inputs.js';
import type { Estimate } from '../methods.js';
import { counted } from '../output/text.js';
import { checkMonitorFlags, DEFAULT_MAX_KEYS, type MonitorFlags } from './flags.js';
import { Rebaselining } from './rebaselining.js';
import type { MonitorEvent, Summary } from './records.js';
import { judgeStream, type Start } from './sources.js';

export interface Extras extends Pick<Listeners, 'onProgress'> {
  /** The distances that each update carries. No verdict depends on them. */
  readonly estimates?: Record<string, OperatorFunction<Comparison, Estimate>>;
  /** Sees the stream's rows, with their times, keys and labels. */
  readonly onFrame?: (frame: Frame) => void;
  readonly onComparison?: (comparison: Comparison) => void;
}

type Flags = MonitorFlags & ColumnFlags;
type Counts = { -readonly [Name in keyof Summary]: Summary[Name] };

function withoutLabel(frame: Frame, label: string | undefined): Frame {
  const labels = columnNamed(frame, label);
  return labels ? { ...frame, columns: frame.columns.filter((column) => column !== labels) } : frame;
}

function judge(
  { reference, rowsTaken }: Start,
  flags: Flags,
  { estimates = {}, onFrame, onComparison, onNotice }: Extras & Listeners,
  counts: Counts,
): OperatorFunction<Frame, MonitorEvent> {
  const {
    window: size,
    hop,
    time,
    timeUnit,
    lateness,
    by,
    maxKeys = DEFAULT_MAX_KEYS,
    rolling,
    earlier,
  } = flags;
  const { scale, alpha, falseAlarmEvery, minEffect, independent, seed } = flags;
  const isFixed = reference && (rolling ?? earlier) === undefined;
  const rebaselining = new Rebaselining(flags);
  const countUnreferenced = (more: number): void =>
    void (counts.unreferenced = (counts.unreferenced ?? 0) + more);

  function isAfterReference({ key, rows }: FrameWindow): boolean {
    const taken = rowsTaken?.get(key) ?? 0;
    if (rows[0] < taken && taken < rows[1]) countUnreferenced(1);
    return rows[0] >= taken;
  }

  return (frames) =>
    frames.pipe(
      tap(onFrame),
      map((frame) => withoutLabel(frame, flags.label)),
      windows({
        size,
        hop,
        time,
        timeUnit,
        lateness,
        by,
        maxKeys,
        onNotice,
        onCounts: (rows) => Object.assign(counts, rows),
      }),
      filter(isAfterReference),
      tap({
        next: (window) => rebaselining.beforeWindow(window),
        complete: () => rebaselining.unreached().forEach(onNotice),
      }),
      against(isFixed ? reference : { rolling, earlier, initial: reference }, {
        scale,
        missing: 'fill',
        rebaseline: rebaselining.requests,
        onNotice,
        onCounts: ({ unreferenced }) => countUnreferenced(unreferenced),
      }),
      tap(onComparison),
      detectDrift({ alpha, falseAlarmEvery, minEffect, independent, seed, estimates }),
      tap((event) => {
        if (event.type === 'update') counts.updates++;
        if (event.type === 'incident' && event.state === 'open') counts.incidents++;
        rebaselining.afterEvent(event);
      }),
    );
}

function* closingEvents(stream: string, flags: Flags, counts: Counts): Generator<MonitorEvent> {
  const { type, rows, updates, incidents, leftover, ...others } = counts;
  if (updates === 0) {
    const hasOwnReference = flags.reference === undefined || others.unreferenced;
    const need = `${hasOwnReference ? 'a reference and ' : ''}one window of ${flags.window}`;
    const advice = rows > 0 ? `; ${hasOwnReference ? 'shorten the reference or ' : ''}lower --window` : '';
    const message = `${nameOf(stream)} has ${counted(rows, 'row')}, too few for ${need}${advice}`;
    yield { type: 'notice', code: 'no-window', message };
  }
  const nonzero = Object.entries(others).filter(([, count]) => count);
  yield { type, rows, updates, incidents, leftover, ...Object.fromEntries(nonzero) };
}

/** Everything that a monitor with these flags has to say of a stream, ending with its summary. */
export function monitorEvents(stream: string, flags: Flags, extras: Extras): Observable<MonitorEvent> {
  checkMonitorFlags(flags);
  requireOneRoleEach(flags);
  requireReadable(flags.reference, stream);
  return new Observable((subscriber) => {
    const listeners = {
      ...extras,
      onNotice: (notice: Notice) => subscriber.next({ type: 'notice', ...notice }),
      onSkipped: (path: string, count: number) => void (path === stream && (counts.skipped = count)),
    };
    const counts: Counts = {
      type: 'summary',
      rows: 0,
      updates: 0,
      incidents: 0,
      leftover: 0,
      referenceRows: flags.referenceRows,
    };
    return judgeStream(stream, flags, listeners, (start) => judge(start, flags, listeners, counts))
      .pipe(concatWith(defer(() => closingEvents(stream, flags, counts))))
      .subscribe(subscriber);
  });
}
