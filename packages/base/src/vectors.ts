export function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let k = 0; k < a.length; k++) sum += a[k] * b[k];
  return sum;
}

/** Adds `factor` times `addend` to `target`, and returns it. */
export function addScaled(target: Float64Array, factor: number, addend: Float64Array): Float64Array {
  for (let k = 0; k < target.length; k++) target[k] += factor * addend[k];
  return target;
}

/** How many of the sorted values lie below `bound`. */
export function countBelow(sorted: Float64Array, bound: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < bound) low = middle + 1;
    else high = middle;
  }
  return low;
}
