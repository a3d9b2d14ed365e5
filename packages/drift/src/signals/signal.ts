// Every test asks whether the mean of one signal, a number worked out from each row alone, has moved.
import { normalCdf } from '../null/normal.js';
import type { Lanes } from './features.js';
import { quantise, STEPS_PER_UNIT } from './normal-map.js';

/** Scores are cut off here before they are squared or multiplied, so that no one row decides. */
export const CLIP = 3;

/** A lane, or with `view` its size or one of its groups, standardised by the reference. */
export interface Factor {
  readonly lane: number;
  readonly view: 'score' | 'size' | 'first group';
  readonly centre: number;
  readonly scale: number;
}

export type Signal =
  | { readonly type: 'score'; readonly lane: number; readonly limit: number }
  /** The mean squared score of `count` lanes. */
  | { readonly type: 'square'; readonly lane: number; readonly count: number }
  /** A cosine of the rank, with so many half turns. */
  | { readonly type: 'wave'; readonly lane: number; readonly turns: 3 | 4 }
  | { readonly type: 'outside'; readonly lane: number; readonly low: number; readonly high: number }
  | { readonly type: 'equal'; readonly lane: number; readonly value: number }
  | { readonly type: 'missing'; readonly lane: number }
  /** What a row adds to the correlation of two factors: ab - r (a^2 + b^2) / 2. */
  | {
      readonly type: 'product';
      readonly factors: readonly [Factor, Factor];
      readonly correlation: number;
      readonly limit: number;
    };

/** Keeps NaN. */
export const clip = (value: number, limit: number): number =>
  value > limit ? limit : value < -limit ? -limit : value;

const waves: Float32Array[] = [];

function waveTable(turns: number): Float32Array {
  return (waves[turns] ??= Float32Array.from({ length: 2 * CLIP * STEPS_PER_UNIT + 1 }, (_, step) =>
    quantise(Math.cos(turns * Math.PI * normalCdf(step / STEPS_PER_UNIT - CLIP))),
  ));
}

const factorValues = new WeakMap<Lanes, Map<Factor, Float32Array>>();

/** Many products share a factor, so each is worked out once for these lanes. */
export function valuesOfFactor(factor: Factor, lanes: Lanes): Float32Array {
  const known = factorValues.get(lanes) ?? new Map<Factor, Float32Array>();
  factorValues.set(lanes, known);
  let values = known.get(factor);
  if (values) return values;
  const { view, centre, scale } = factor;
  const lane = lanes[factor.lane];
  values = new Float32Array(lane.length);
  for (let i = 0; i < lane.length; i++) {
    const score = clip(lane[i], CLIP);
    const seen =
      view === 'score' ? score : view === 'size' ? Math.abs(score) : Number(score === 0) + 0 * score;
    values[i] = (seen - centre) * scale;
  }
  known.set(factor, values);
  return values;
}

function writeSquares(lanes: Lanes, out: Float64Array): void {
  out.fill(0);
  for (const lane of lanes) for (let i = 0; i < out.length; i++) out[i] += clip(lane[i], CLIP) ** 2;
  // Fine steps: a mean over many lanes varies little.
  for (let i = 0; i < out.length; i++) out[i] = quantise((out[i] * 16) / lanes.length) / 16;
}

function writeProducts(signal: Signal & { type: 'product' }, lanes: Lanes, out: Float64Array): void {
  const [a, b] = signal.factors.map((factor) => valuesOfFactor(factor, lanes));
  const [half, limit] = [signal.correlation / 2, signal.limit];
  for (let i = 0; i < out.length; i++)
    out[i] = quantise(clip(a[i] * b[i] - half * (a[i] * a[i] + b[i] * b[i]), limit));
}

function writeWaves(lane: Float32Array, table: Float32Array, out: Float64Array): void {
  for (let i = 0; i < out.length; i++)
    out[i] = table[((clip(lane[i], CLIP) + CLIP) * STEPS_PER_UNIT) | 0] + 0 * lane[i];
}

/** Writes the signal's value for each row, or NaN where it has none. Adding `0 * lane[i]` passes a NaN on. */
export function writeSignal(signal: Signal, lanes: Lanes, out: Float64Array): Float64Array {
  const rows = out.length;
  const lane = lanes[signal.type === 'product' ? 0 : signal.lane];
  if (signal.type === 'product') writeProducts(signal, lanes, out);
  else if (signal.type === 'square') writeSquares(lanes.slice(signal.lane, signal.lane + signal.count), out);
  else if (signal.type === 'wave') writeWaves(lane, waveTable(signal.turns), out);
  else if (signal.type === 'score') {
    for (let i = 0, { limit } = signal; i < rows; i++) out[i] = clip(lane[i], limit);
  } else if (signal.type === 'equal') {
    for (let i = 0, { value } = signal; i < rows; i++) out[i] = Number(lane[i] === value) + 0 * lane[i];
  } else if (signal.type === 'outside') {
    for (let i = 0, { low, high } = signal; i < rows; i++)
      out[i] = Number(lane[i] < low || lane[i] > high) + 0 * lane[i];
  } else for (let i = 0; i < rows; i++) out[i] = Number(Number.isNaN(lane[i]));
  return out;
}

export const valuesOfSignal = (signal: Signal, lanes: Lanes): Float64Array =>
  writeSignal(signal, lanes, new Float64Array(lanes[0].length));
