import type { Lanes } from './features.js';
import { type Signal, writeSignal } from './signal.js';

/** For each signal, its sum over some rows and how many of them have it. Exact, so rows can be taken out again. */
export interface Totals {
  readonly sums: Float64Array;
  readonly counts: Float64Array;
}

export function totalsOf(tests: readonly { signal: Signal }[], lanes: Lanes): Totals {
  const [sums, counts] = [new Float64Array(tests.length), new Float64Array(tests.length)];
  const values = new Float64Array(lanes[0].length);
  for (let k = 0; k < tests.length; k++) {
    writeSignal(tests[k].signal, lanes, values);
    let [sum, count] = [0, 0];
    for (let i = 0; i < values.length; i++) {
      if (Number.isNaN(values[i])) continue;
      sum += values[i];
      count++;
    }
    sums[k] = sum;
    counts[k] = count;
  }
  return { sums, counts };
}

export function slideTotals(before: Totals, left: Totals, entered: Totals): Totals {
  const slide = (field: keyof Totals): Float64Array =>
    before[field].map((total, k) => total - left[field][k] + entered[field][k]);
  return { sums: slide('sums'), counts: slide('counts') };
}
