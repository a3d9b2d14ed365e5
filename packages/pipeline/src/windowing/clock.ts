import type { SavedClock } from '../saved.js';
import type { Settings } from './options.js';

/** Half a year. A pause is seldom longer, and a clock that was never set, or a placeholder date, is off by more. */
export const FAR_MILLISECONDS = 180 * 86_400_000;
const FAR_WINDOWS = 10;
/** For how many rows the largest step is remembered. */
const ROWS_AFTER_STEP = 5000;

/** Where a row's time lies: in the reach of open windows, before them, or too far ahead to be believed at once. */
export type Standing = 'on-time' | 'late' | 'far-ahead';

/** Decides, from one key's times alone, which windows are closed and which rows are late. */
export class Clock {
  /** The start of the first window that is still open. */
  firstOpen = -Infinity;
  latest = -Infinity;
  latestRow = 0;
  /** The rows that have kept to this clock since it last moved far. */
  rows = 0;
  /** The largest recent step: the time that it left, how far forward it went, and the row that made it. */
  step = { from: -Infinity, length: 0, row: 0 };

  constructor(
    private readonly settings: Settings,
    saved?: SavedClock,
  ) {
    Object.assign(this, saved);
  }

  save(): SavedClock {
    const { firstOpen, latest, latestRow, rows, step } = this;
    return { firstOpen, latest, latestRow, rows, step };
  }

  /** The start of the first window that ends after `time`. */
  firstStart(time: number): number {
    const { size, hop } = this.settings.cut;
    return (Math.floor((time - size) / hop) + 1) * hop;
  }

  /** The start of the last window that starts no later than `time`. */
  lastStart(time: number): number {
    const { hop } = this.settings.cut;
    return Math.floor(time / hop) * hop;
  }

  /** A hop longer than the size leaves times between windows. */
  isInWindow(time: number): boolean {
    return this.firstStart(time) <= time;
  }

  isFar(distance: number): boolean {
    const { size, hop } = this.settings.cut;
    return distance > FAR_MILLISECONDS && distance > FAR_WINDOWS * Math.max(size, hop);
  }

  standingOf(time: number): Standing {
    if (time > this.latest) return this.rows > 0 && this.isFar(time - this.latest) ? 'far-ahead' : 'on-time';
    return this.lastStart(time) < this.firstOpen && this.isInWindow(time) ? 'late' : 'on-time';
  }

  /** Takes in the time of a row that is on time. */
  advance(time: number, row: number): void {
    const length = this.rows++ > 0 ? time - this.latest : 0;
    if (time <= this.latest) return;
    if (length > Math.abs(this.step.length) || row > this.step.row + ROWS_AFTER_STEP)
      this.step = { from: this.latest, length, row };
    this.latest = time;
    this.latestRow = row;
    this.firstOpen = Math.max(this.firstOpen, this.firstStart(time - this.settings.lateness));
  }

  /** Goes on from another time, with no window open before `earliest`. */
  set(time: number, row: number, earliest: number): void {
    if (this.isFar(Math.abs(time - this.latest))) this.rows = 0;
    this.step = { from: this.latest, length: time - this.latest, row };
    this.latest = time;
    this.latestRow = row;
    this.firstOpen = Math.max(earliest, this.firstStart(time - this.settings.lateness));
  }
}
