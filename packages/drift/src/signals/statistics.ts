export function finiteValues(values: Float64Array): Float64Array {
  let zeroIfFinite = 0;
  for (let i = 0; i < values.length; i++) zeroIfFinite += 0 * values[i];
  return zeroIfFinite === 0 ? values : values.filter(Number.isFinite);
}

/** Safe from overflow and underflow, and exact for a constant. */
export function meanAndDeviation(values: Float64Array): { mean: number; deviation: number } {
  const half = values[values.length >> 1] / 2;
  let unit = 0;
  let sum = 0;
  let squares = 0;
  for (let i = 0; i < values.length; i++) unit = Math.max(unit, Math.abs(values[i] / 2 - half));
  if (unit === 0) return { mean: values[0], deviation: 0 };
  for (let i = 0; i < values.length; i++) sum += (values[i] / 2 - half) / unit;
  const centre = sum / values.length;
  for (let i = 0; i < values.length; i++) squares += ((values[i] / 2 - half) / unit - centre) ** 2;
  return { mean: 2 * (half + centre * unit), deviation: 2 * (Math.sqrt(squares / values.length) * unit) };
}

/** The standard deviation, or less where the outermost hundredth of the sorted values make most of it. */
export function robustDeviation(sorted: Float64Array, deviation: number): number {
  const outer = Math.ceil(sorted.length / 200);
  const inner = sorted.length > 20 ? meanAndDeviation(sorted.subarray(outer, -outer)).deviation : 0;
  return Math.min(deviation, 1.25 * inner || deviation);
}
