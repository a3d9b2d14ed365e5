import type { Comparison, Frame, Notice } from '@mongeflow/base';
import type { FrameWindow } from '@mongeflow/pipeline';
import { Comparer, type Prepared, Trail } from '@mongeflow/pipeline/internal';
import type { DriftEvent, SummaryEvent } from '../events.js';
import { takeBearings } from '../monitor/examine-window.js';
import type { SegmentState } from '../monitor/state.js';
import { advance } from '../monitor/step.js';
import { type ProfileOption, readSettings, type Settings } from '../options.js';
import type { Counts, SavedRun } from '../saving/saved-run.js';
import { Coverage } from './coverage.js';
import { afterLeadingRows, isInNextWindow } from './leading-rows.js';
import { calibrationOf, type MonitorModel, rowsByKey } from './model.js';
import { Rebaselining } from './rebaselining.js';
import { comparerOptions } from './settings.js';
import { summaryOf } from './summary.js';

/** Events in their order. Where one is an update, `comparison` is what its estimates are to be made from. */
export interface Step {
  readonly events: readonly (DriftEvent<object> | SummaryEvent)[];
  readonly comparison?: Comparison;
}

/** One monitor's way through one stream, without the estimates. It can be saved between any two calls. */
export class Run {
  readonly counts: Counts;
  /** After resuming: what each key's new estimators have to see before its next window. */
  readonly #replays = new Map<string | undefined, Comparison[]>();
  readonly #settings: Settings & ProfileOption;
  readonly #comparer: Comparer;
  readonly #rebaselining: Rebaselining;
  readonly #coverage: Coverage;
  readonly #leadingRows: Map<string | undefined, number> | undefined;
  readonly #segments = new Map<string | undefined, { state?: SegmentState; readonly trail: Trail }>();
  readonly #pending: DriftEvent<object>[] = [];

  constructor(
    private readonly model: MonitorModel,
    /** Whether estimators have to be brought back after saving. */
    private readonly keepsTrails: boolean,
    saved?: SavedRun,
    profile = false,
  ) {
    const { settings, reference } = model;
    this.#settings = { ...readSettings(settings), profile };
    this.counts = saved?.counts ?? { updates: 0, incidents: 0, straddling: 0, dropped: 0 };
    this.#comparer = new Comparer(comparerOptions(settings, reference, this.#tell), saved?.comparer);
    this.#rebaselining = new Rebaselining(
      settings,
      (request) => this.#comparer.rebaseline(request),
      saved?.rebaselining,
    );
    this.#coverage = new Coverage(saved?.coverage);
    this.#leadingRows = settings.referenceLeads ? rowsByKey(model) : undefined;
    saved?.segments.forEach((segment) => this.#resume(segment));
  }

  get rows(): number {
    return this.#comparer.rows;
  }

  get summary(): SummaryEvent {
    return summaryOf(this.#comparer.counts, this.counts, this.#coverage);
  }

  /** Takes rows until the frame ends, or `shouldPause` says yes after a row that gave windows. */
  push(frame: Frame, shouldPause: () => boolean): Iterable<Step> {
    return this.#judgeAll(this.#comparer.cut(frame, shouldPause));
  }

  *end(): Generator<Step> {
    yield* this.#judgeAll(this.#comparer.lastWindows());
    this.#comparer.close();
    this.#rebaselining.unreached().forEach(this.#tell);
    yield { events: [...this.#pending.splice(0), this.summary] };
  }

  save(): SavedRun {
    const segments = [...this.#segments].map(([key, { state, trail }]) => {
      const { baseline, recent, settled, incident, origin, told } = state as SegmentState;
      const detector = { baseline, recent, settled, incident, origin, told };
      return { key, detector, trail: trail.save() };
    });
    return {
      counts: this.counts,
      comparer: this.#comparer.save(),
      rebaselining: this.#rebaselining.state,
      coverage: this.#coverage.state,
      segments,
    };
  }

  readonly #tell = (notice: Notice): void => void this.#pending.push({ type: 'notice', ...notice });

  #resume({ key, detector, trail: savedTrail }: SavedRun['segments'][number]): void {
    const prepared = this.#comparer.referenceOf(key) as Prepared;
    const sides = { reference: prepared.points, frames: { reference: prepared.frame } };
    const { bearings } = takeBearings(sides, this.#settings.independent, calibrationOf(this.model, prepared));
    const trail = new Trail(this.keepsTrails);
    if (savedTrail) this.#replays.set(key, trail.resume(savedTrail, key, prepared.points));
    this.#segments.set(key, { state: { ...detector, bearings }, trail });
  }

  *#judgeAll(windows: Iterable<FrameWindow>): Generator<Step> {
    try {
      for (const window of windows) {
        for (const comparison of this.#replays.get(window.key) ?? []) yield { events: [], comparison };
        this.#replays.delete(window.key);
        const comparison = this.#judge(window);
        if (comparison) yield { events: this.#pending.splice(0), comparison };
      }
    } finally {
      // A notice may explain the error that follows it.
      if (this.#pending.length > 0) yield { events: this.#pending.splice(0) };
    }
  }

  #judge(whole: FrameWindow): Comparison | undefined {
    const { key } = whole;
    const leading = this.#leadingRows?.get(key) ?? 0;
    const window = whole.rows[0] < leading ? afterLeadingRows(whole, leading) : whole;
    if (!window) return undefined;
    const rows = { first: window.rows[0], end: window.rows[1], numbers: window.cut.rowNumbers };
    if (window !== whole && isInNextWindow(window, whole)) {
      this.counts.straddling++;
      this.#coverage.add(key, rows, 'no-verdict');
      return undefined;
    }
    this.#rebaselining.beforeWindow(window);
    const paired = this.#comparer.pair({ ...window, dropped: this.counts.dropped });
    if (!paired) {
      this.#coverage.add(key, rows, this.#comparer.isWarmingUp(key) ? 'set-aside' : 'no-verdict');
      return undefined;
    }
    const segment = this.#segments.get(key) ?? { trail: new Trail(this.keepsTrails) };
    this.#segments.set(key, segment);
    const comparison = segment.trail.follow(paired);
    const known = segment.state
      ? undefined
      : calibrationOf(this.model, this.#comparer.referenceOf(key) as Prepared);
    const { state, events, widened } = advance(segment.state, comparison, this.#settings, known);
    segment.state = state;
    for (const event of events) {
      this.#pending.push(event);
      if (event.type === 'update') {
        this.counts.updates++;
        const numbers = widened?.rowNumbers ?? rows.numbers;
        this.#coverage.add(key, { ...rows, numbers }, event.drift === null ? 'no-verdict' : 'verdict');
      }
      if (event.type === 'incident' && event.state === 'open') this.counts.incidents++;
      this.#rebaselining.afterEvent(event);
    }
    return comparison;
  }
}
