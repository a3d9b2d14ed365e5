import { MongeflowError, type Plan } from '@mongeflow/base';
import type { Flows } from './simplex/network.js';

const MOST_DENSE_CELLS = 1e8;

/** A plan as its positive entries, in row-major order. There are fewer of them than rows in `x` and `y` together. */
export interface SparsePlan extends Plan {
  /** The numbers of rows in `x` and in `y`. */
  readonly shape: readonly [xRows: number, yRows: number];
  /** For each entry, the row of `x` that mass leaves. */
  readonly xRows: Int32Array;
  /** For each entry, the row of `y` that it reaches. */
  readonly yRows: Int32Array;
  /** For each entry, the mass that moves. */
  readonly masses: Float64Array;
}

/** A class keeps `toDense` off the instance, so that a plan can be cloned to another thread. */
class EntryList implements SparsePlan {
  constructor(
    readonly shape: readonly [number, number],
    readonly xRows: Int32Array,
    readonly yRows: Int32Array,
    readonly masses: Float64Array,
  ) {}

  toDense(): number[][] {
    const [rows, columns] = this.shape;
    if (rows * columns > MOST_DENSE_CELLS) {
      throw new MongeflowError(
        'too-large',
        `a dense plan would have ${rows} x ${columns} cells; the limit is ${MOST_DENSE_CELLS}. Read its xRows, yRows and masses instead`,
      );
    }
    const dense = Array.from({ length: rows }, () => new Array<number>(columns).fill(0));
    this.masses.forEach((mass, k) => (dense[this.xRows[k]][this.yRows[k]] = mass));
    return dense;
  }
}

/** The plan in which `flowPerMass` units of flow are one unit of mass. */
export function toPlan(
  { sources, sinks, masses }: Flows,
  shape: readonly [number, number],
  flowPerMass: number,
): SparsePlan {
  const order = new Int32Array(masses.length).map((_, k) => k);
  order.sort((a, b) => sources[a] - sources[b] || sinks[a] - sinks[b]);
  return new EntryList(
    shape,
    order.map((k) => sources[k]),
    order.map((k) => sinks[k]),
    new Float64Array(order).map((k) => masses[k] / flowPerMass),
  );
}

export function scalePlan({ shape, xRows, yRows, masses }: SparsePlan, factor: number): SparsePlan {
  return new EntryList(
    shape,
    xRows,
    yRows,
    masses.map((mass) => mass * factor),
  );
}
