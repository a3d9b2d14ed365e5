import type { MaximiseWorkspace } from './kernels.js';

export const roundUp = (count: number, multiple: number): number => Math.ceil(count / multiple) * multiple;

/** A row-major matrix of single-precision numbers in kernel memory, at first all 0. */
export class Singles {
  readonly address: number;

  /** For products, `rows` is a multiple of 4 and `width` of 8. */
  constructor(
    readonly workspace: MaximiseWorkspace,
    readonly rows: number,
    readonly width: number,
  ) {
    this.address = workspace.allocate(4 * rows * width);
    this.values.fill(0);
  }

  /** A view, which the next allocation may detach. */
  get values(): Float32Array {
    return this.workspace.f32(this.address, this.rows * this.width);
  }

  /** This matrix times `right`. */
  times(right: Singles, out = new Singles(this.workspace, this.rows, right.width)): Singles {
    const { address, rows, width } = this;
    this.workspace.kernels.multiplySingles(
      address,
      width,
      1,
      right.address,
      rows,
      width,
      right.width,
      out.address,
    );
    return out;
  }

  /** This matrix's transpose times `right`. */
  transposeTimes(right: Singles, out = new Singles(this.workspace, this.width, right.width)): Singles {
    const { address, rows, width } = this;
    this.workspace.kernels.multiplySingles(
      address,
      1,
      width,
      right.address,
      width,
      rows,
      right.width,
      out.address,
    );
    return out;
  }

  /** Each entry to a power, where 0 stands for its sign, times the weight of its row. */
  weighted(
    weights: Singles,
    power: 0 | 1 | 2 | 3,
    out = new Singles(this.workspace, this.rows, this.width),
  ): Singles {
    this.workspace.kernels.weighPowers(
      this.address,
      this.rows,
      this.width,
      power,
      weights.address,
      out.address,
    );
    return out;
  }

  /** One column: the squared length of each row. */
  squaredLengths(): Singles {
    const out = new Singles(this.workspace, this.rows, 1);
    this.workspace.kernels.sumSingleSquares(this.address, this.rows, this.width, out.address);
    return out;
  }

  column(column: number): Float64Array {
    const { values, rows, width } = this;
    const entries = new Float64Array(rows);
    for (let row = 0; row < rows; row++) entries[row] = values[row * width + column];
    return entries;
  }

  setColumn(column: number, entries: Float64Array): void {
    const { values, width } = this;
    for (let row = 0; row < entries.length; row++) values[row * width + column] = entries[row];
  }
}
