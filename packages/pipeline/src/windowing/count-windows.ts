import type { RowRange } from '@mongeflow/base';
import { markWindow } from '@mongeflow/base/internal';
import type { RowStore } from './store.js';

/** Cuts windows of `size` rows, one every `hop` rows, however the rows were batched. */
export class CountWindows<Rows extends { rows: number }> {
  #seen = 0;
  #held = 0;
  #nextEnd: number;

  constructor(
    private readonly store: RowStore<Rows>,
    private readonly size: number,
    private readonly hop: number,
  ) {
    this.#nextEnd = size;
  }

  /** The windows that this batch completes. Its rows are read only as far as the window being drawn. */
  *push(batch: Rows): Generator<{ rows: RowRange; content: Rows }> {
    for (let taken = 0; taken < batch.rows;) {
      const count = Math.min(batch.rows - taken, this.#nextEnd - this.#seen, this.size);
      this.store.append(batch, taken, taken + count, this.#seen);
      taken += count;
      this.#seen += count;
      this.#held += count;
      const start = this.#nextEnd - this.size;
      if (this.#seen === this.#nextEnd) {
        this.#forgetBefore(start);
        this.#nextEnd += this.hop;
        yield { rows: [start, this.#seen], content: markWindow(this.store.view(), this, start) };
      }
      this.#forgetBefore(this.#nextEnd - this.size);
    }
  }

  #forgetBefore(row: number): void {
    const surplus = this.#held - Math.max(0, this.#seen - row);
    if (surplus <= 0) return;
    this.store.dropOldest(surplus);
    this.#held -= surplus;
  }
}
