/**
 * The newest rows of a growing sequence. A slot is written once, so views stay valid for ever and a sliding
 * window costs only its new rows: when the buffer is full, the live rows move to a new one.
 */
export class RowBuffer {
  #values = new Float64Array(0);
  #start = 0;
  #end = 0;

  constructor(readonly width: number) {}

  get rows(): number {
    return (this.#end - this.#start) / this.width;
  }

  /** Adds `rows` rows, and returns them for the caller to fill. */
  extend(rows: number): Float64Array {
    const length = rows * this.width;
    if (this.#end + length > this.#values.length) {
      const live = this.view();
      this.#values = new Float64Array(2 * live.length + length);
      this.#values.set(live);
      this.#start = 0;
      this.#end = live.length;
    }
    return this.#values.subarray(this.#end, (this.#end += length));
  }

  dropOldest(rows: number): void {
    this.#start += rows * this.width;
  }

  /** The oldest `rows` rows. */
  view(rows = this.rows): Float64Array {
    return this.#values.subarray(this.#start, this.#start + rows * this.width);
  }
}
