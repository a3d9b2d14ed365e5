import { countBelow, markWindow } from '@mongeflow/base/internal';
import { ofKey } from '../notices.js';
import { countsUp } from '../pick-rows.js';
import type { SavedSeries } from '../saved.js';
import { Clock } from './clock.js';
import type { Context, Series } from './series.js';
import { pickStamped, type Stamped, StampedStore } from './stamped-store.js';
import { extent } from './times.js';
import type { FrameWindow } from './window.js';

/** Windows of a duration, which start at multiples of the hop and hold their rows in time order. */
export class TimeSeries implements Series {
  held = 0;
  readonly #clock: Clock;
  #store: StampedStore;
  #seen = 0;
  /** Windows that start before this are done with. */
  #nextStart = -Infinity;
  #lastEmitted = -Infinity;
  #isSorted = true;
  /** The rows that windows have shown so far, as a sequence that only grows. */
  #lineage = { dropped: 0, shown: 0 };

  constructor(
    private readonly context: Context,
    private readonly key: string | undefined,
    saved?: SavedSeries,
  ) {
    this.#clock = new Clock(context, key, saved?.times?.clock);
    this.#store = new StampedStore(saved?.rows);
    if (!saved?.times) return;
    this.held = saved.rows.rows;
    this.#seen = saved.seen;
    this.#nextStart = saved.times.nextStart;
    this.#lastEmitted = saved.times.lastEmitted;
    this.#isSorted = false;
  }

  save(): SavedSeries {
    const times = { clock: this.#clock.save(), nextStart: this.#nextStart, lastEmitted: this.#lastEmitted };
    return { seen: this.#seen, rows: this.#store.view(), times };
  }

  get isDue(): boolean {
    return this.#clock.firstOpen > this.#nextStart || this.#clock.isMisled;
  }

  admit(time: number): boolean {
    const { tally, notices } = this.context;
    const row = this.#seen++;
    if (Number.isNaN(time)) {
      if (tally.untimed++ === 0) {
        notices.tell(
          'untimed-rows',
          `row ${row}${ofKey(this.key)} has no time; such rows are left out and counted`,
        );
      }
      return false;
    }
    const latest = this.#clock.latest;
    if (!this.#clock.observe(time, row)) return false;
    if (time < latest) this.#isSorted = false;
    tally.windowed++;
    this.held++;
    return true;
  }

  *push(batch: Stamped): Generator<FrameWindow> {
    if (batch.rows > 0) this.#store.append(batch);
    if (this.#clock.isMisled) this.#giveUpLatest();
    if (this.isDue) yield* this.#closeBefore(this.#clock.firstOpen);
  }

  /** The windows that were waiting for late rows, and the first one that reaches past the latest row. */
  end(): Iterable<FrameWindow> {
    const unfinished = Math.max(this.#nextStart, this.#clock.firstStart(this.#clock.latest));
    return this.#closeBefore(unfinished + this.context.settings.cut.hop);
  }

  #giveUpLatest(): void {
    const { tally, settings } = this.context;
    tally.windowed -= this.held;
    tally.untimed += this.held;
    this.#drop(this.held);
    this.#clock.turnBack(this.#lastEmitted + settings.cut.hop);
    this.#nextStart = this.#clock.firstOpen;
  }

  *#closeBefore(limit: number): Generator<FrameWindow> {
    this.#sort();
    while (this.held > 0) {
      // Jumping to the oldest row's first window passes over any number of empty ones.
      const start = Math.max(this.#nextStart, this.#clock.firstStart(this.#store.times[0]));
      if (start >= limit) break;
      const window = this.#windowFrom(start);
      this.#lastEmitted = start;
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
