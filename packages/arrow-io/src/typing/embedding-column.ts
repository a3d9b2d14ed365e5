import { Data, Field, FixedSizeList, Float64 } from 'apache-arrow';
import { numberData } from '../columns/to-arrow.js';
import type { Cell } from '../text/rows.js';

/** A column of arrays that are known to hold `dims` numbers or nulls. Any other cell is missing. */
export class EmbeddingColumn {
  #values = new Float64Array(0);

  constructor(
    readonly position: number,
    readonly dims: number,
  ) {}

  startBatch(rows: number): void {
    this.#values = new Float64Array(rows * this.dims);
  }

  set(row: number, cell: Cell): void {
    const { dims } = this;
    const items = typeof cell === 'object' ? cell : [];
    for (let k = 0; k < dims; k++) this.#values[row * dims + k] = items[k] ?? NaN;
  }

  finishBatch(length: number): Data {
    const type = new FixedSizeList(this.dims, new Field('item', new Float64(), true));
    const child = numberData(this.#values.subarray(0, length * this.dims));
    return new Data(type, 0, length, 0, undefined, [child]);
  }
}
