/** Coordinate k of a value v is encoded as `(v - centres[k]) / scales[k]`, and as `fills[k]` where v is missing. */
export interface Scaling {
  readonly centres: readonly number[];
  readonly scales: readonly number[];
  readonly fills: readonly number[];
}

/** The mean and population standard deviation of each coordinate, over the given rows. */
function moments(
  values: Float64Array,
  dims: number,
  rows: readonly number[],
  weights: ArrayLike<number> | undefined,
): { means: number[]; deviations: number[] } {
  const total = rows.reduce((sum, row) => sum + (weights?.[row] ?? 1), 0);
  // Measured from the first row, a constant column has a deviation of exactly 0, not a rounding error.
  const origin = values.slice(rows[0] * dims, (rows[0] + 1) * dims);
  // Measured in halves and in units of the range, neither huge nor tiny values overflow or vanish when squared.
  const units = new Float64Array(dims);
  const sums = new Float64Array(dims);
  const squares = new Float64Array(dims);
  const offset = (row: number, k: number): number => values[row * dims + k] / 2 - origin[k] / 2;
  for (const row of rows)
    for (let k = 0; k < dims; k++) units[k] = Math.max(units[k], Math.abs(offset(row, k)));
  for (let k = 0; k < dims; k++) units[k] ||= 1;
  for (const row of rows) {
    const share = (weights?.[row] ?? 1) / total;
    for (let k = 0; k < dims; k++) sums[k] += share * (offset(row, k) / units[k]);
  }
  for (const row of rows) {
    const share = (weights?.[row] ?? 1) / total;
    for (let k = 0; k < dims; k++) squares[k] += share * (offset(row, k) / units[k] - sums[k]) ** 2;
  }
  return {
    means: Array.from(sums, (sum, k) => origin[k] + sum * units[k] + sum * units[k]),
    deviations: Array.from(squares, (square, k) => 2 * Math.sqrt(square) * units[k]),
  };
}

/** Learns from `rows`, the numbers of the rows that are present. A constant coordinate is only centred. */
export function fitScaling(
  values: Float64Array,
  dims: number,
  rows: readonly number[],
  { standardise, weights }: { standardise: boolean; weights?: ArrayLike<number> },
): Scaling {
  const { means, deviations } = moments(values, dims, rows, weights);
  const zeros = means.map(() => 0);
  return standardise
    ? { centres: means, scales: deviations.map((deviation) => deviation || 1), fills: zeros }
    : { centres: zeros, scales: means.map(() => 1), fills: means };
}
