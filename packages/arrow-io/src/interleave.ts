/** `dims` numbers for each row, row-major. */
export interface Feature {
  readonly values: Float64Array;
  readonly dims: number;
}

/** How many output values are filled at a time, so that they stay in the cache while each column visits them. */
const BLOCK_VALUES = 4096;

/** Copies rows `start` to `end` of a feature to their place. Gives 0, or NaN if a value is not finite. */
function scatter(feature: Feature, start: number, end: number, target: Float64Array, step: number): number {
  const { values, dims } = feature;
  let check = 0;
  if (dims === 1) {
    for (let row = start, at = start * step; row < end; row++, at += step)
      check += 0 * (target[at] = values[row]);
    return check;
  }
  for (let row = start; row < end; row++) {
    for (let k = 0; k < dims; k++) check += 0 * (target[row * step + k] = values[row * dims + k]);
  }
  return check;
}

/** Lays features side by side as row-major data, and tells whether every value is finite. */
export function interleave(
  features: readonly Feature[],
  rows: number,
  dims: number,
): { data: Float64Array; isFinite: boolean } {
  const data = new Float64Array(rows * dims);
  let column = 0;
  const targets = features.map((feature) => data.subarray((column += feature.dims) - feature.dims));
  const blockRows = Math.max(8, Math.floor(BLOCK_VALUES / dims));
  let check = 0;
  for (let start = 0; start < rows; start += blockRows) {
    const end = Math.min(rows, start + blockRows);
    for (let i = 0; i < features.length; i++) check += scatter(features[i], start, end, targets[i], dims);
  }
  return { data, isFinite: check === 0 };
}

/** Moves the rows that are wholly finite to the front, and gives just those. */
export function keepFiniteRows(data: Float64Array, dims: number): Float64Array {
  let kept = 0;
  for (let start = 0; start < data.length; start += dims) {
    let check = 0;
    for (let k = 0; k < dims; k++) check += 0 * (data[kept + k] = data[start + k]);
    if (check === 0) kept += dims;
  }
  return data.subarray(0, kept);
}
