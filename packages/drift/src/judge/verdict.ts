import type { Verdict } from '../events.js';
import { causesOf, type Explained } from '../explain/causes.js';
import { effectOf } from '../explain/effects.js';
import type { Examination } from './examine.js';
import { LARGEST_SCORE } from './findings.js';

/** With fewer rows than these, no tail probability can be trusted. */
export const LEAST_REFERENCE_ROWS = 20;
export const LEAST_WINDOW_ROWS = 5;

export interface Judgement {
  readonly verdict: Verdict;
  readonly explained: readonly Explained[];
}

export function judge(examination: Examination, alpha: number, minEffect: number): Judgement {
  const { calibration, frame, findings, columns } = examination;
  const strongest = findings.find(
    (finding) => minEffect === 0 || effectOf(finding, examination) >= minEffect,
  );
  const score = Math.min(strongest?.score ?? 0, LARGEST_SCORE);
  const threshold = -Math.log10(alpha);
  const enough = calibration.rows >= LEAST_REFERENCE_ROWS && frame.rows >= LEAST_WINDOW_ROWS;
  const isBlind = columns.some(({ distance }) => distance === null);
  const drift = enough && (score > threshold || !isBlind) ? score > threshold : null;
  const explained = drift ? causesOf(examination, threshold, minEffect) : [];
  const causes = explained.map(({ cause }) => cause);
  return {
    verdict: { score, threshold, pValue: 10 ** -score, drift, columns, ...(drift && { causes }) },
    explained,
  };
}
