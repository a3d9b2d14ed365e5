import { MAX_HELD_CELLS } from '../limits.js';
import type { Row } from '../text/rows.js';

/** How many rows of a live stream may wait for a doubt to be settled. */
const LIVE_ROWS = 20;

/** The rows that settle a doubt have not all arrived. */
export const WAIT = Symbol('wait');

/** Gives a verdict on some rows, or nothing if they leave a doubt. `isAll` says that it will be shown no more. */
type Judge<Verdict> = (rows: readonly Row[], isAll: boolean) => Verdict | undefined;

/** The rows from the one being converted on. A verdict depends on them alone, never on how they arrived. */
export class Lookahead {
  rows: Row[] = [];
  position = 0;
  ended = false;

  /** A live stream is judged on the fewest rows that settle the doubt, and any other input on `most` rows. */
  constructor(readonly isLive: boolean) {}

  settle<Verdict>(most: number, judge: Judge<Verdict>): Verdict | undefined | typeof WAIT {
    const wanted = this.isLive ? LIVE_ROWS : Math.min(most, Math.ceil(MAX_HELD_CELLS / this.rows[0].length));
    const count = Math.min(wanted, this.rows.length - this.position);
    const first = (length: number): Row[] => this.rows.slice(this.position, this.position + length);
    for (let length = 1; this.isLive && length <= count; length++) {
      const verdict = judge(first(length), false);
      if (verdict !== undefined) return verdict;
    }
    return count < wanted && !this.ended ? WAIT : judge(first(count), true);
  }
}
