import type { Calibration } from '../calibration/calibrate.js';
import type { Test } from '../calibration/test.js';
import type { Finding } from '../judge/findings.js';
import type { Lanes } from '../signals/features.js';
import { valuesOfSignal } from '../signals/signal-writer.js';

export function testsBehind({ test }: Finding, { tests }: Calibration): Test[] {
  return test.family === 'pooled' ? test.members.map((k) => tests[k]) : [test];
}

/**
 * The place among these rows from which the findings' signals are likeliest to have had another mean: the greatest
 * squared sum from there to the end, over its variance. It leaves at least `leastRows` after it.
 */
export function onsetOf(
  findings: readonly Finding[],
  calibration: Calibration,
  lanes: Lanes,
  leastRows: number,
): number {
  const rows = lanes[0].length;
  const evidence = new Float64Array(rows);
  for (const finding of findings) {
    const tests = testsBehind(finding, calibration);
    const own = new Float64Array(rows);
    for (const { signal, moments } of tests) {
      const values = valuesOfSignal(signal, lanes);
      for (let row = rows - 1, sum = 0, count = 0; row >= 0; row--) {
        if (!Number.isNaN(values[row])) [sum, count] = [sum + values[row] - moments.mean, count + 1];
        if (tests.length > 1 || sum * finding.gap > 0)
          own[row] += (sum / (moments.deviation || 1)) ** 2 / (count || 1);
      }
    }
    // Signals have no common scale, so each counts as much as its finding is sure.
    const peak = own.reduce((most, value) => Math.max(most, value), Number.MIN_VALUE);
    own.forEach((value, row) => (evidence[row] += (finding.score * value) / peak));
  }
  const candidates = evidence.subarray(0, Math.max(1, rows - leastRows + 1));
  return candidates.lastIndexOf(candidates.reduce((most, value) => Math.max(most, value)));
}
