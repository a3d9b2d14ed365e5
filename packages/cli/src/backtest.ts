import type { Frame, Notice, Span } from '@mongeflow/base';
import { type Backtest, type BacktestResult, startBacktest } from '@mongeflow/drift';
import { keyAt, readTimes } from '@mongeflow/pipeline/internal';
import { lastValueFrom, tap } from 'rxjs';
import { columnNamed, requireReadable, withProgress } from './inputs.js';
import {
  DEFAULT_MAX_KEYS,
  hasReference,
  type MonitorFlags,
  requireTimeForDurations,
} from './monitoring/flags.js';
import { monitorEvents } from './monitoring/monitor-events.js';
import { isoTime, type Summary, withIsoTime } from './monitoring/records.js';
import { type Detectable, Sensitivity } from './monitoring/sensitivity.js';
import { openFlags, withReference } from './monitoring/setup.js';
import { pathSource } from './monitoring/source.js';
import { backtestText } from './output/backtest-text.js';
import { noticeSink } from './output/notices.js';
import type { Terminal } from './output/terminal.js';
import { counted } from './output/text.js';

interface BacktestFlags extends MonitorFlags {
  readonly label?: string;
  readonly period?: Span;
}

function defaultReferenceRows(window: Span): number {
  return typeof window === 'number' ? Math.max(1000, 5 * window) : 5000;
}

/** Hands each frame's labels to the scoring, for the keys that get windows. */
function labelFeeder(scoring: Backtest, flags: BacktestFlags): (frame: Frame) => void {
  const { label, by, time, timeUnit, maxKeys = DEFAULT_MAX_KEYS } = flags;
  const monitored = new Set<string | undefined>();
  function ifMonitored(key: string | undefined): string | undefined {
    if (key !== undefined && monitored.size < maxKeys) monitored.add(key);
    return monitored.has(key) ? key : undefined;
  }
  return (frame) => {
    if (label === undefined) return;
    const [labels, keys, stamps] = [label, by, time].map((name) => columnNamed(frame, name));
    const times = stamps && readTimes(stamps, frame.rows, timeUnit);
    scoring.addLabels({
      labels: labels ?? { kind: 'number', name: label, values: new Float64Array(frame.rows) },
      keyOf: by === undefined ? undefined : (row) => ifMonitored(keys && keyAt(keys, row, 'the history')),
      timeOf: times && ((row) => times[row]),
    });
  };
}

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- BacktestReport is made from it.
function withIsoTimes({ windows, incidents, periods, labels }: BacktestResult) {
  const startOf = (start: number): number | string => (periods.unit === 'rows' ? start : isoTime(start));
  return {
    windows,
    incidents: incidents.map(withIsoTime),
    periods: {
      ...periods,
      withIncidents: periods.withIncidents.map(({ start, incidents }) => ({
        start: startOf(start),
        incidents,
      })),
    },
    labels: labels && {
      ...labels,
      episodes: labels.episodes.map(({ startTime, ...episode }) => ({
        ...episode,
        startTime: startTime === undefined ? undefined : isoTime(startTime),
      })),
    },
  };
}

export interface BacktestReport extends ReturnType<typeof withIsoTimes> {
  readonly summary: Summary;
  readonly detectable?: Detectable;
  readonly notices: readonly Notice[];
}

export async function backtest(history: string, given: BacktestFlags, terminal: Terminal): Promise<boolean> {
  const notices: Notice[] = [];
  const onNotice = noticeSink(given, notices, terminal);
  let chosen = given;
  if (!hasReference(given)) {
    const referenceRows = defaultReferenceRows(given.window);
    chosen = { ...given, referenceRows };
    const message = `the first ${counted(referenceRows, 'row')} are the reference; --reference-rows changes that`;
    onNotice({ code: 'default-reference', message });
  }
  const opened = await openFlags(chosen);
  const { flags } = opened;
  requireTimeForDurations({ '--period': flags.period }, flags.time);
  requireReadable(flags.reference, history);
  const fitted = await withReference(opened, { ...withProgress(terminal), onNotice });

  const scoring = startBacktest({ period: flags.period });
  const sensitivity = new Sensitivity(flags);
  const events = monitorEvents(pathSource(history), fitted, {
    ...withProgress(terminal),
    onFrame: labelFeeder(scoring, flags),
    onComparison: (comparison) => sensitivity.observe(comparison),
  }).pipe(
    tap((event) => {
      if (event.type === 'notice') onNotice(event);
      else if (event.type === 'update' || event.type === 'incident') scoring.addEvent(event);
    }),
  );
  const summary = (await lastValueFrom(events)) as Summary;

  terminal.showProgress('finding the smallest detectable shifts');
  const report = { summary, ...withIsoTimes(scoring.result()), detectable: sensitivity.measure(), notices };
  await terminal.print(flags.json ? JSON.stringify(report) : backtestText(report));
  return summary.incidents > 0;
}
