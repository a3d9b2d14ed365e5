import { describeTime, ofKey } from '../notices.js';
import type { SavedClock } from '../saved.js';
import type { Context } from './series.js';

/** So many late rows running are no longer stragglers. */
const LONG_RUN = 100;

/** Decides, from one key's times alone, which windows are closed and which rows are late. */
export class Clock {
  /** The start of the first window that is still open. */
  firstOpen = -Infinity;
  latest = -Infinity;
  #latestRow = 0;
  #secondLatest = -Infinity;
  #lateRun = 0;
  /** Late rows running that only the one latest row has made late. */
  #blamedRun = 0;

  constructor(
    private readonly context: Context,
    private readonly key: string | undefined,
    saved?: SavedClock,
  ) {
    if (!saved) return;
    this.firstOpen = saved.firstOpen;
    this.latest = saved.latest;
    this.#latestRow = saved.latestRow;
    this.#secondLatest = saved.secondLatest;
    this.#lateRun = saved.lateRun;
    this.#blamedRun = saved.blamedRun;
  }

  save(): SavedClock {
    return {
      firstOpen: this.firstOpen,
      latest: this.latest,
      latestRow: this.#latestRow,
      secondLatest: this.#secondLatest,
      lateRun: this.#lateRun,
      blamedRun: this.#blamedRun,
    };
  }

  /** The start of the first window that ends after `time`. */
  firstStart(time: number): number {
    const { size, hop } = this.context.settings.cut;
    return (Math.floor((time - size) / hop) + 1) * hop;
  }

  /** Takes in a row's time, and says whether an open window holds it. */
  observe(time: number, row: number): boolean {
    const { cut, lateness } = this.context.settings;
    const isInWindow = this.firstStart(time) <= time;
    if (Math.floor(time / cut.hop) * cut.hop < this.firstOpen && isInWindow) {
      this.#countLate(time, row);
      return false;
    }
    if (isInWindow) this.#lateRun = this.#blamedRun = 0;
    if (time >= this.firstOpen || time > this.latest) {
      this.#secondLatest = Math.max(this.#secondLatest, Math.min(time, this.latest));
    }
    if (time > this.latest) {
      this.latest = time;
      this.#latestRow = row;
      this.firstOpen = Math.max(this.firstOpen, this.firstStart(time - lateness));
    }
    return isInWindow;
  }

  /** Whether one row, far ahead of all others, is shutting out a stream that goes on as before. */
  get isMisled(): boolean {
    return this.#blamedRun >= LONG_RUN;
  }

  /** Forgets the latest row. Windows before `earliest` stay closed. */
  turnBack(earliest: number): void {
    this.context.notices.once(
      'time-jump',
      `${this.#describeLatest()}, far ahead of the ${LONG_RUN} rows after it, which were left out as late; ` +
        'that time is taken as mistaken, and windows go on from before it',
      this.key,
    );
    this.latest = this.#secondLatest;
    this.firstOpen = Math.max(earliest, this.firstStart(this.latest - this.context.settings.lateness));
    this.#lateRun = this.#blamedRun = 0;
  }

  #countLate(time: number, row: number): void {
    const { tally, notices, settings } = this.context;
    if (tally.late++ === 0) {
      notices.tell(
        'late-rows',
        `row ${row}${ofKey(this.key)}, at ${describeTime(time)}, came after its windows had closed; ` +
          'late rows are left out and counted. Allow more lateness to keep them',
      );
    }
    const isAlone =
      this.#secondLatest < this.firstOpen && this.latest >= this.firstStart(time) + settings.cut.size;
    if (isAlone && time >= this.#secondLatest - settings.lateness) this.#blamedRun++;
    if (++this.#lateRun === 2 * LONG_RUN) {
      notices.once(
        'mostly-late',
        `${2 * LONG_RUN} rows running were late, so nothing is being compared: ${this.#describeLatest()} ` +
          `and row ${row} is at ${describeTime(time)}. Sort the rows by time, or allow more lateness`,
        this.key,
      );
    }
  }

  #describeLatest(): string {
    return `row ${this.#latestRow}${ofKey(this.key)} is at ${describeTime(this.latest)}`;
  }
}
