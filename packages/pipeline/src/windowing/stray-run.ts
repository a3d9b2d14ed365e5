import type { SavedStrayRun } from '../saved.js';
import type { Clock, Standing } from './clock.js';
import { StampedStore } from './stamped-store.js';

/** So many rows that keep to another time are no stragglers: the stream's clock has changed. */
const LONG_RUN = 100;
/** A change of half a year takes as many rows as the old clock had, up to this. */
const LONGEST_RUN = 1000;
/** So many are enough where they undo a leap, or lead back into the open windows. */
export const SHORT_RUN = 8;
/** So many are enough once the stream has ended. Rows ahead may follow a real pause, and late ones be stragglers. */
const LAST_RUN = { ahead: 5, behind: 12 };
/** A row continues a run if its step from the one before is at most this share of the run's distance from the clock. */
const NEAR = 0.1;
/** A run lasts while it has a third of the rows, and at most 20 rows after its last. */
const SUPPORT = { first: 4, gained: 2, most: 20 };

type Progress = Omit<SavedStrayRun, 'rows'>;

/**
 * Rows that are late, or far ahead, and whose times follow one another. They are left out, but kept until it is
 * clear whether they are strays or the stream's clock has changed.
 */
export class StrayRun {
  readonly store: StampedStore;
  readonly progress: { -readonly [Field in keyof Progress]: Progress[Field] };

  constructor({ rows, ...progress }: Progress & Partial<SavedStrayRun>) {
    this.store = new StampedStore(rows);
    this.progress = progress;
  }

  static begin(time: number, row: number, clock: Clock): StrayRun {
    const start = { firstRow: row, first: time, lastRow: row, last: time, offset: time - clock.latest };
    const isReturn = clock.isUndoneBy(time);
    return new StrayRun({ ...start, isReturn, count: 0, streak: 1, falls: 0, support: SUPPORT.first });
  }

  get isAhead(): boolean {
    return this.progress.offset > 0;
  }

  get isOver(): boolean {
    return this.progress.support <= 0;
  }

  /** Whether its times mostly fall, as in a file with the newest row first. No clock runs that way. */
  get #isReversed(): boolean {
    return this.progress.falls > 0.75 * this.progress.count;
  }

  /** Where the stream is, once its rows are handed over: the middle of its last three, as one may be a stray. */
  get time(): number {
    const { last } = this.progress;
    const recent = this.store.times.slice(-3);
    return recent.at(-1) === last ? recent.sort()[(recent.length - 1) >> 1] : last;
  }

  save(): SavedStrayRun {
    return { ...this.progress, rows: this.store.view() };
  }

  isContinuedBy(time: number, standing: Standing): boolean {
    const { first, last, offset, isReturn } = this.progress;
    if (this.isAhead) return standing === 'far-ahead';
    // After a return, a further stray must not lead the run away.
    if (isReturn && standing === 'late' && time >= first + NEAR * offset) return true;
    return Math.abs(time - last) <= -offset * (isReturn ? 0.5 : NEAR);
  }

  extend(time: number, row: number): void {
    const { progress } = this;
    if (time < progress.last) progress.falls++;
    progress.last = time;
    progress.lastRow = row;
    progress.streak++;
    progress.support = Math.min(progress.support + SUPPORT.gained, SUPPORT.most);
  }

  /** Counts a row that does not continue it. */
  interrupt(): void {
    this.progress.streak = 0;
    this.progress.support--;
  }

  /** Whether the stream's clock has to follow this run. */
  showsChange(clock: Clock): boolean {
    const { last, offset, count, streak, isReturn } = this.progress;
    if (!this.isAhead && this.#isReversed) return false;
    if (isReturn && count >= SHORT_RUN) return true;
    if (clock.isFar(Math.abs(offset))) return count >= Math.min(Math.max(clock.rows, LONG_RUN), LONGEST_RUN);
    return count >= LONG_RUN || (streak >= SHORT_RUN && last >= clock.firstOpen);
  }

  /** The same, when the stream ends. */
  showsChangeAtEnd(clock: Clock): boolean {
    const { offset, count, streak, support, isReturn } = this.progress;
    if (isReturn) return true;
    if (this.isAhead) return streak > 0 && (count >= LAST_RUN.ahead || clock.rows < LAST_RUN.behind);
    if (this.#isReversed || support < SUPPORT.first) return false;
    return count >= LAST_RUN.behind || (count > clock.rows && clock.isFar(-offset));
  }
}
