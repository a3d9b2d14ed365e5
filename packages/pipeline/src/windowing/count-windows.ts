import type { WindowCut, WindowPlace } from '@mongeflow/base';
import type { RowStore } from './store.js';
import type { Tally } from './window.js';

export interface CountWindow<Rows> extends Pick<WindowPlace, 'rows' | 'partial'> {
  readonly content: Rows;
}

/** Cuts windows of `size` rows, one every `hop` rows, however the rows were batched. */
export class CountWindows<Rows extends { rows: number }> {
  #seen = 0;
  #held = 0;
  nextEnd: number;

  constructor(
    private readonly store: RowStore<Rows>,
    private readonly cut: WindowCut,
    private readonly tally: Tally,
  ) {
    this.nextEnd = cut.size;
  }

  get seen(): number {
    return this.#seen;
  }

  /** The rows of the window being filled that no window has had. */
  get unseen(): number {
    const { size, hop } = this.cut;
    return Math.min(this.#held, this.nextEnd === size ? this.#seen : this.#seen - (this.nextEnd - hop));
  }

  /** Goes on after `seen` rows, of which the store holds the last `held`. */
  resume(seen: number, held: number): void {
    const { size, hop } = this.cut;
    [this.#seen, this.#held] = [seen, held];
    if (seen >= size) this.nextEnd = size + hop * (Math.floor((seen - size) / hop) + 1);
  }

  /** The windows that this batch completes. Its rows are read only as far as the window being drawn. */
  *push(batch: Rows): Generator<CountWindow<Rows>> {
    const { size, hop } = this.cut;
    for (let taken = 0; taken < batch.rows;) {
      const count = Math.min(batch.rows - taken, this.nextEnd - this.#seen, size);
      this.store.append(batch, taken, taken + count, this.#seen);
      taken += count;
      this.#seen += count;
      this.#held += count;
      const start = this.nextEnd - size;
      if (this.#seen === this.nextEnd) {
        this.#forgetBefore(start);
        this.nextEnd += hop;
        this.tally.windowed += start === 0 ? size : Math.min(size, hop);
        yield { rows: [start, this.#seen], content: this.store.view() };
      }
      this.#forgetBefore(this.nextEnd - size);
    }
  }

  /** The window that was being filled, if it has rows that no other has. */
  *end(): Generator<CountWindow<Rows>> {
    const { unseen } = this;
    if (unseen === 0) return;
    this.tally.windowed += unseen;
    yield { rows: [this.#seen - this.#held, this.#seen], partial: true, content: this.store.view() };
  }

  #forgetBefore(row: number): void {
    const surplus = this.#held - Math.max(0, this.#seen - row);
    if (surplus <= 0) return;
    this.store.dropOldest(surplus);
    this.#held -= surplus;
  }
}
