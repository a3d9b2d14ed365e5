import type { Matrix } from '@mongeflow/base';
import { padded, sinkhornKernels } from '../kernels.js';
import type { Costs, Transport } from './costs.js';
import { tableCosts } from './table.js';

const MOST_CELLS = 5_000_000;
/** With fewer coordinates, a cost is computed faster than it is copied. */
const LEAST_DIMS = 12;

const range = (start: number, end: number): number[] =>
  Array.from({ length: end - start }, (_, k) => start + k);

/** Writes the costs of the rows from `top` to `bottom` and the columns from `left` on. */
function fill({ data, dims }: Matrix, costs: Costs, top: number, bottom: number, left: number): void {
  if (top === bottom || left === dims) return;
  sinkhornKernels.borrow((space) => {
    const writeRow = costs.select(range(top, bottom), range(left, dims)).open(space);
    const out = space.allocate(8 * padded(dims - left));
    const row = space.f64(out, dims - left);
    for (let i = top; i < bottom; i++) {
      writeRow(i - top, out);
      data.set(row, i * dims + left);
    }
  });
}

/** Keeps the costs of one window for the next, whose first rows and columns are the last of this one's. */
export class SlidingCosts {
  #table: Matrix | undefined;

  constructor(private readonly coordinates: number) {}

  /** The same problem on a table that holds until the next call, where that saves time. */
  slide(transport: Transport, keptRows: number, keptColumns: number): Transport {
    const [rows, dims] = [transport.a.length, transport.b.length];
    const old = this.#table;
    this.forget();
    if (2 * keptColumns < dims || rows * dims > MOST_CELLS || this.coordinates < LEAST_DIMS) return transport;
    const table =
      old?.rows === rows && old.dims === dims ? old : { rows, dims, data: new Float64Array(rows * dims) };
    const copied = old ? keptRows : 0;
    for (let i = 0; old && i < copied; i++) {
      const end = (old.rows - copied + i + 1) * old.dims;
      table.data.set(old.data.subarray(end - keptColumns, end), i * dims);
    }
    fill(table, transport.costs, 0, copied, keptColumns);
    fill(table, transport.costs, copied, rows, 0);
    this.#table = table;
    return { ...transport, costs: tableCosts(table) };
  }

  forget(): void {
    this.#table = undefined;
  }
}
