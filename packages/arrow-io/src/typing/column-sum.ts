/** Fewer values than this are too few to show a column's scale. */
const LEAST_VALUES = 8;
/** Whole numbers below this add up by chance. */
const SMALL = 30;
/** So many of the latest parts may be summed by one subtotal. */
const MOST_PARTS = 32;

/** What a value is to the values above it. `isLikely` and `isSure` say how far a sum is beyond chance. */
export type Likeness = Record<'dwarfs' | 'isSum' | 'isLikely' | 'isSure' | 'isOther', boolean>;

/** The values of one column so far. */
export class ColumnSum {
  #total = 0;
  #largest = 0;
  /** How many are not 0. */
  #count = 0;
  /** The total where each of the latest parts began. */
  #starts: number[] = [];

  add(values: Float64Array, start: number, end: number): void {
    let [total, largest, count] = [this.#total, this.#largest, this.#count];
    for (let row = start; row < end; row++) {
      const size = Math.abs(values[row]);
      if (!(size > 0 && size < Infinity)) continue;
      total += values[row];
      count++;
      if (size > largest) largest = size;
    }
    [this.#total, this.#largest, this.#count] = [total, largest, count];
  }

  /** Takes a first value that may be the sum of the rest, and so says nothing of their size. */
  startAt(value: number): void {
    this.#total = value || 0;
    this.startPart();
  }

  /** Starts the part that the next subtotal sums. */
  startPart(): void {
    this.#starts = [...this.#starts, this.#total].slice(-MOST_PARTS);
  }

  /** A series that doubles always adds up, so a sure sum is also far above the rest, or has many digits. */
  compare(value: number): Likeness {
    const [size, isWhole] = [Math.abs(value), Number.isInteger(value)];
    const isNear = (other: number, slack: number): boolean => Math.abs(value - other) <= slack * size;
    const dwarfs = this.#count >= LEAST_VALUES && size > 2.5 * this.#largest && size < Infinity;
    // A large total may be that of values that were rounded later.
    const sums = (start: number): boolean => isNear(this.#total - start, dwarfs ? 1e-3 : 1e-6);
    const sumsPart = this.#starts.some(sums);
    const isSum = this.#count > 1 && size > 0 && size < Infinity && (sums(0) || sumsPart);
    const isLarge = dwarfs || (size >= SMALL && (size > this.#largest || sumsPart));
    const isLikely = isSum && this.#count > 2 && (isLarge || !isWhole);
    const isSure = isLikely && (dwarfs || (!isWhole && +value.toPrecision(5) !== +value.toPrecision(12)));
    const isOther = size < Infinity && !isSum && !isNear(this.#total / this.#count, 2e-3);
    return { dwarfs, isSum, isLikely, isSure, isOther };
  }
}
