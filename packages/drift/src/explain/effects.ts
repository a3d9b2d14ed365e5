import type { EmbeddingColumn } from '@mongeflow/base';
import { bounded, lengthOf } from '../arithmetic.js';
import { correlationOf } from '../calibration/pair-questions.js';
import type { BeforeAndAfter } from '../events.js';
import { embeddingShift } from '../judge/column-reports.js';
import type { Examination } from '../judge/examine.js';
import type { Finding } from '../judge/findings.js';
import type { NumericFeature } from '../signals/features.js';
import type { Signal } from '../signals/signal.js';
import { valuesOfFactor } from '../signals/signal-writer.js';

const shiftsOfEmbeddings = new WeakMap<object, number[]>();

/** The change in the mean of each of a feature's coordinates, in the reference's standard deviations. */
export function standardShifts({ calibration, frame, columns }: Examination, place: number): number[] {
  const feature = calibration.features[place] as NumericFeature;
  const scaled = (shift: number, dim: number): number =>
    bounded(shift / (feature.coordinates[dim].unit || 1));
  if (feature.kind === 'number') return [scaled(columns[place].shift ?? 0, 0)];
  // Each of an embedding's many tests may ask.
  const shifts =
    shiftsOfEmbeddings.get(columns[place]) ??
    Array.from(embeddingShift(feature, frame.columns[place] as EmbeddingColumn).shifts, scaled);
  shiftsOfEmbeddings.set(columns[place], shifts);
  return shifts;
}

/** The length of these features' joint shift, less what chance alone adds to it. */
export function jointShift(examination: Examination, features: readonly number[]): number {
  const shifts = features.flatMap((place) => standardShifts(examination, place));
  const chance = shifts.length * (1 / examination.frame.rows + 1 / examination.calibration.rows);
  const length = lengthOf(shifts);
  return length * Math.sqrt(Math.max(0, 1 - chance / length ** 2));
}

export function correlationChange(
  signal: Signal & { type: 'product' },
  { lanes }: Examination,
): BeforeAndAfter {
  const [a, b] = signal.factors.map((factor) => valuesOfFactor(factor, lanes));
  return { reference: signal.correlation, current: correlationOf(a, b).correlation };
}

/** How large a change is: in standard deviations for numbers, and otherwise in correlation or share of rows. */
export function effectOf({ test, gap }: Finding, examination: Examination): number {
  if (test.family === 'pooled') return jointShift(examination, test.features);
  const { signal, family, moments } = test;
  if (signal.type === 'product') {
    const { reference, current } = correlationChange(signal, examination);
    return Math.abs(current - reference);
  }
  const [place] = test.features;
  const feature = examination.calibration.features[place];
  const distance = examination.columns[place].distance ?? 0;
  if (family === 'missing') return Math.abs(gap);
  if (family === 'gaps') return examination.columns[place].missing;
  if (family === 'steps') return Math.abs(gap) / moments.deviation;
  if (feature.kind === 'category') return Math.max(Math.abs(gap), distance);
  const dim = signal.lane - feature.lane;
  const { unit } = feature.coordinates[dim];
  if (signal.type === 'outside' && unit === 0) return gap;
  if (feature.kind === 'number') return bounded(distance / unit);
  if (family === 'spread') return Math.abs(Math.sqrt(1 + gap / moments.mean) - 1);
  return Math.max(Math.abs(standardShifts(examination, place)[dim]), jointShift(examination, [place]));
}
