import type { Notice, TimeRange } from '@mongeflow/base';
import { readSpan } from '@mongeflow/base/internal';
import type { DriftEvent } from '@mongeflow/drift';
import type { FrameWindow, Rebaseline } from '@mongeflow/pipeline';
import { Subject } from 'rxjs';
import type { Moment } from '../flag-values.js';
import type { MonitorFlags } from './flags.js';

/** The number of the first row at or after the moment, once a window has reached it. */
function rowReached(moment: Moment, { rows, cut }: FrameWindow): number | undefined {
  if ('row' in moment) return rows[1] > moment.row ? Math.max(moment.row, rows[0]) : undefined;
  const position = cut.rowTimes?.findIndex((time) => time >= moment.time) ?? -1;
  return position < 0 ? undefined : (cut.rowNumbers?.[position] ?? rows[0] + position);
}

/** Turns `--rebaseline-at` and `--rebaseline-after` into requests, for each key. */
export class Rebaselining {
  readonly requests = new Subject<Rebaseline>();
  readonly #momentsAhead = new Map<string | undefined, readonly Moment[]>();
  readonly #open = new Map<string | undefined, { row: number; time?: TimeRange }>();

  constructor(private readonly flags: Pick<MonitorFlags, 'rebaselineAt' | 'rebaselineAfter'>) {}

  beforeWindow(window: FrameWindow): void {
    const { key } = window;
    const ahead = this.#momentsAhead.get(key) ?? this.flags.rebaselineAt ?? [];
    const reached = ahead.map((moment) => rowReached(moment, window));
    const rows = reached.filter((row) => row !== undefined);
    if (rows.length === 0) return;
    this.#momentsAhead.set(
      key,
      ahead.filter((_, k) => reached[k] === undefined),
    );
    this.#request(key, Math.max(...rows));
  }

  afterEvent(event: DriftEvent<unknown>): void {
    const { rebaselineAfter } = this.flags;
    if (rebaselineAfter === undefined) return;
    if (event.type === 'incident' && event.state === 'open') this.#open.set(event.key, event);
    else if (event.type === 'incident') this.#open.delete(event.key);
    const opened = this.#open.get(event.key);
    // A quiet window may be the start of a recovery.
    if (!opened || event.type !== 'update' || !event.drift) return;
    const { unit, length } = readSpan(rebaselineAfter, '--rebaseline-after');
    const age =
      unit === 'rows' ? event.rows[1] - opened.row : (event.time?.[1] ?? NaN) - (opened.time?.[1] ?? NaN);
    if (age >= length) this.#request(event.key, event.rows[0]);
  }

  /** Once the stream has ended: a notice for each place that no key's windows came to. */
  unreached(): Notice[] {
    const ahead = [...this.#momentsAhead.values()];
    return (this.flags.rebaselineAt ?? [])
      .filter((moment) => ahead.every((moments) => moments.includes(moment)))
      .map((moment) => ({
        code: 'rebaseline-unreached',
        message: `no window reached ${'row' in moment ? `row ${moment.row}` : new Date(moment.time).toISOString()} of --rebaseline-at, so the reference did not change there`,
      }));
  }

  #request(key: string | undefined, from: number): void {
    this.#open.delete(key);
    this.requests.next({ key, from });
  }
}
