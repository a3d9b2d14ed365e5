import type { Table } from './table.js';

/** The solver sees a table's value as the cost min(cap, (value / unit)^order). */
export interface Scale {
  /** Values may be negative only if this is 1. */
  readonly order: number;
  /** A power of two, so that scaling rounds nothing. */
  readonly unit: number;
  readonly cap: number;
}

/** The rows and columns of a table that have mass, in the order in which the solver numbers them. */
export interface Part {
  readonly table: Table;
  readonly rows: Int32Array;
  readonly columns: Int32Array;
  readonly supply: Float64Array;
  readonly demand: Float64Array;
}

export function scaledCost(value: number, { order, unit, cap }: Scale): number {
  const ratio = value / unit;
  const cost = order === 1 ? ratio : order === 2 ? ratio * ratio : ratio ** order;
  return cost < cap ? cost : cap;
}
