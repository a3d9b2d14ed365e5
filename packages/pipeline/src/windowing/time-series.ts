import type { TimeRange } from '@mongeflow/base';
import { countBelow, markWindow } from '@mongeflow/base/internal';
import { ofKey } from '../notices.js';
import { countsUp, rowsWhere } from '../pick-rows.js';
import type { SavedSeries } from '../saved.js';
import { Clock } from './clock.js';
import type { Context, Series } from './series.js';
import { pickStamped, type Stamped, StampedStore } from './stamped-store.js';
import type { StrayRun } from './stray-run.js';
import { Strays } from './strays.js';
import { extent } from './times.js';
import type { FrameWindow } from './window.js';

/** Windows of a duration, which start at multiples of the hop and hold their rows in time order. */
export class TimeSeries implements Series {
  held = 0;
  readonly #clock: Clock;
  readonly #strays: Strays;
  /** A run of strays that the clock is to follow once their rows are handed over. */
  #changed: StrayRun | undefined;
  #store: StampedStore;
  #seen = 0;
  /** Windows that start before this are done with. */
  #nextStart = -Infinity;
  /** The latest time held. It is ahead of the clock where that has gone back. */
  #newest = -Infinity;
  #isSorted = true;
  /** The rows that windows have shown so far, as a sequence that only grows. */
  #lineage = { dropped: 0, shown: 0 };

  constructor(
    private readonly context: Context,
    private readonly key: string | undefined,
    saved?: SavedSeries,
  ) {
    this.#clock = new Clock(context.settings, saved?.times?.clock);
    this.#strays = new Strays(context, key, this.#clock, saved?.times?.strays);
    this.#store = new StampedStore(saved?.rows);
    if (!saved?.times) return;
    this.held = saved.rows.rows;
    this.#seen = saved.seen;
    this.#nextStart = saved.times.nextStart;
    this.#unsort();
  }

  save(): SavedSeries {
    const times = { clock: this.#clock.save(), strays: this.#strays.save(), nextStart: this.#nextStart };
    return { seen: this.#seen, rows: this.#store.view(), times };
  }

  get isDue(): boolean {
    return this.#clock.firstOpen > this.#nextStart || this.#changed !== undefined;
  }

  admit(time: number): boolean {
    const { tally, notices } = this.context;
    const row = this.#seen++;
    if (Number.isNaN(time)) {
      if (tally.untimed++ === tally.mistimed) {
        notices.tell(
          'untimed-rows',
          `row ${row}${ofKey(this.key)} has no time; such rows are left out and counted`,
        );
      }
      return false;
    }
    const standing = this.#clock.standingOf(time);
    this.#changed = this.#strays.observe(time, row, standing);
    if (standing !== 'on-time') return true;
    this.#clock.advance(time, row);
    if (!this.#clock.isInWindow(time)) return false;
    if (time < this.#newest) this.#isSorted = false;
    else this.#newest = time;
    tally.windowed++;
    this.held++;
    return true;
  }

  *push(batch: Stamped): Generator<FrameWindow> {
    const onTime = this.#strays.keep(batch);
    if (onTime.rows > 0) this.#store.append(onTime);
    if (this.#changed) yield* this.#follow(this.#changed);
    if (this.isDue) yield* this.#closeBefore(this.#clock.firstOpen);
  }

  /** The windows that were waiting for late rows, and the first one that reaches past the latest row. */
  *end(): Generator<FrameWindow> {
    const changed = this.#strays.end();
    if (changed) yield* this.#follow(changed);
    for (const window of this.#closeAll()) {
      const isCutShort = this.context.settings.partial && (window.time as TimeRange)[1] > this.#clock.latest;
      yield isCutShort ? { ...window, partial: true } : window;
    }
  }

  /**
   * Sets the clock by a run of strays, and gives them windows. Rows that are now ahead wait for their time to come,
   * unless it is far off.
   */
  *#follow(run: StrayRun): Generator<FrameWindow> {
    const clock = this.#clock;
    const { last, lastRow, offset, count } = run.progress;
    this.#changed = undefined;
    const strays = this.#strays.takeBack(run);
    const isFar = clock.isFar(Math.abs(offset));
    if (isFar && clock.rows === 1 && this.held === 1 && count > 1) {
      this.#strays.giveUpLatest();
      this.#drop(this.held);
    } else if (isFar && !run.isAhead) {
      yield* this.#closeAll();
      this.#drop(this.held);
    }
    const rows = rowsWhere(strays.rows, (row) => clock.isInWindow(strays.times[row]));
    if (rows.length > 0) this.#store.append(pickStamped(strays, rows));
    this.held += rows.length;
    this.context.tally.windowed += rows.length;
    this.#unsort();
    if (!run.isAhead) this.#nextStart = clock.lastStart((extent(strays.times) as TimeRange)[0]);
    clock.set(last, lastRow, this.#nextStart);
    clock.rows += count;
  }

  #closeAll(): Iterable<FrameWindow> {
    const latest = Math.max(this.#clock.latest, this.#newest);
    const unfinished = Math.max(this.#nextStart, this.#clock.firstStart(latest));
    return this.#closeBefore(unfinished + this.context.settings.cut.hop);
  }

  *#closeBefore(limit: number): Generator<FrameWindow> {
    this.#sort();
    while (this.held > 0) {
      // Jumping to the oldest row's first window passes over any number of empty ones.
      const start = Math.max(this.#nextStart, this.#clock.firstStart(this.#store.times[0]));
      if (start >= limit) break;
      const window = this.#windowFrom(start);
      this.#nextStart = start + this.context.settings.cut.hop;
      this.#drop(countBelow(this.#store.times, this.#nextStart));
      yield window;
    }
    this.#nextStart = limit;
  }

  #windowFrom(start: number): FrameWindow {
    const { cut } = this.context.settings;
    const end = start + cut.size;
    const { rows, columns, times, numbers } = this.#store.view(countBelow(this.#store.times, end));
    const [first, last] = extent(numbers) as [number, number];
    this.#lineage.shown = this.#lineage.dropped + rows;
    return {
      rows: [first, last + 1],
      time: [start, end],
      frame: markWindow({ rows, columns }, this.#lineage, this.#lineage.dropped),
      cut: { ...cut, ...(!countsUp(numbers) && { rowNumbers: numbers }), rowTimes: times },
    };
  }

  #drop(rows: number): void {
    this.#store.dropOldest(rows);
    this.#lineage.dropped += rows;
    this.held -= rows;
  }

  /** After rows have come from elsewhere than `admit`. */
  #unsort(): void {
    this.#isSorted = false;
    this.#newest = extent(this.#store.times)?.[1] ?? -Infinity;
  }

  #sort(): void {
    if (this.#isSorted) return;
    this.#isSorted = true;
    const all = this.#store.view();
    const order = Array.from(all.times, (_, row) => row).sort((a, b) => all.times[a] - all.times[b]);
    const firstMoved = order.findIndex((row, place) => row !== place);
    if (firstMoved < 0) return;
    // A row that lands among those already shown makes the next window wholly new to estimators.
    if (this.#lineage.dropped + firstMoved < this.#lineage.shown) this.#lineage = { dropped: 0, shown: 0 };
    this.#store = new StampedStore(pickStamped(all, order));
  }
}
