import type { SavedStrayRun } from '../saved.js';
import type { Clock } from './clock.js';
import { StampedStore } from './stamped-store.js';

/** So many rows that keep to another time are no stragglers: the stream's clock has changed. */
const LONG_RUN = 100;
/** A change of half a year takes as many rows as the old clock had, up to this. */
const LONGEST_RUN = 1000;
/** So many rows running show where the stream is, if they lead back into the open windows. */
const STREAK = 8;
/** So many show it once the stream has ended, and no more will come. */
const LAST_RUN = 20;
/** A row continues a run if its step from the one before is at most this share of the run's distance from the clock. */
const NEAR = 0.1;
const NEAR_IN_RETURN = 0.5;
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
    const offset = time - clock.latest;
    const { from, length } = clock.step;
    // It undoes the clock's largest step, and takes up the stream from before that.
    const isReturn = time >= from && Math.abs(offset + length) <= Math.abs(offset) / 2;
    const start = { firstRow: row, first: time, lastRow: row, last: time, offset, isReturn };
    return new StrayRun({ ...start, count: 0, streak: 1, support: SUPPORT.first });
  }

  get isAhead(): boolean {
    return this.progress.offset > 0;
  }

  get isOver(): boolean {
    return this.progress.support <= 0;
  }

  save(): SavedStrayRun {
    return { ...this.progress, rows: this.store.view() };
  }

  isContinuedBy(time: number, isFarAhead: boolean): boolean {
    const { last, offset, isReturn } = this.progress;
    if (this.isAhead) return isFarAhead;
    return Math.abs(time - last) <= -offset * (isReturn && time >= last ? NEAR_IN_RETURN : NEAR);
  }

  extend(time: number, row: number): void {
    const { progress } = this;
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
    const { first, last, offset, count, streak } = this.progress;
    if (!this.isAhead && last < first) return false;
    if (clock.isFar(Math.abs(offset))) return count >= Math.min(Math.max(clock.rows, LONG_RUN), LONGEST_RUN);
    return count >= LONG_RUN || (streak >= STREAK && last >= clock.firstOpen);
  }

  /** The same, when the stream ends. */
  showsChangeAtEnd(clock: Clock): boolean {
    const { first, last, offset, count, streak, isReturn } = this.progress;
    if (streak === 0 || (!this.isAhead && last < first)) return false;
    const outweighs = this.isAhead
      ? count * LAST_RUN > clock.rows
      : count > clock.rows && clock.isFar(-offset);
    return count >= LAST_RUN || (isReturn && clock.rows > LAST_RUN) || outweighs;
  }
}
