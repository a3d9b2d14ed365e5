import type { Frame, Notice, Samples } from '@mongeflow/base';
import { requireKnownOptions } from '@mongeflow/base/internal';
import { calibrate } from './calibration/calibrate.js';
import type { Explanation, Verdict } from './events.js';
import { explain } from './explain/explain.js';
import { readCurrent, readReference } from './inputs.js';
import { Examination } from './judge/examine.js';
import { judge } from './judge/verdict.js';
import { referenceRemarks, windowRemarks } from './notices.js';
import { DRIFT_OPTIONS, type DriftOptions, readSettings } from './options.js';

/** A verdict and, where there is drift, its explanation. */
export interface DriftTest extends Verdict, Partial<Explanation> {
  readonly notices: readonly Notice[];
}

/**
 * Tests whether `current` could have come from the process that made `reference`. Both are frames, whose columns
 * match by name, or both are samples. Rows are taken to be in the order in which they arose.
 */
export function testDrift(
  reference: Frame | Samples,
  current: Frame | Samples,
  options: DriftOptions = {},
): DriftTest {
  requireKnownOptions(options, DRIFT_OPTIONS, 'testDrift');
  const { alpha, minEffect, independent, seed } = readSettings(options);
  const read = readReference(reference);
  const frame = readCurrent(current, read.reference, 'the current data');
  const calibration = calibrate(read.reference, independent);
  const examination = new Examination(calibration, frame);
  const { verdict, explained } = judge(examination, alpha, minEffect);
  const rowNumbers = Array.from({ length: verdict.drift ? frame.rows : 0 }, (_, row) => row);
  const remarks = [
    ...referenceRemarks(calibration, Math.min(frame.rows, calibration.rows)),
    ...windowRemarks(examination),
  ];
  return {
    ...verdict,
    ...(verdict.drift && explain(explained, examination, { reference: read.reference, rowNumbers, seed })),
    notices: [...read.notices, ...remarks.map(({ code, message }) => ({ code, message }))],
  };
}
