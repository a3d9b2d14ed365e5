import { MongeflowError } from '@mongeflow/base';
import type { Visit } from './transform-density.js';

export type Range = readonly [low: number, high: number];

/** The share of a trapezoid of mass that lies within `reach` of its left end. */
function shareWithin(reach: number, long: number, short: number): number {
  if (reach <= 0) return 0;
  const rest = long + short - reach;
  if (rest <= 0) return 1;
  if (reach < short) return ((reach / long) * (reach / short)) / 2;
  return rest < short ? 1 - ((rest / long) * (rest / short)) / 2 : (reach - short / 2) / long;
}

/** Bins include their lower edge, and the last its upper edge too. */
export function binInto(masses: Float64Array, [low, high]: Range): Visit {
  const last = masses.length - 1;
  const binWidth = (high - low) / masses.length;
  return (mass, middle, long, short) => {
    const [left, right] = [middle - (long + short) / 2, middle + (long + short) / 2];
    if (right < low || left > high) return;
    const first = Math.min(last, Math.max(0, Math.floor((left - low) / binWidth)));
    let before = shareWithin(low - left, long, short);
    for (let bin = first; before < 1 && bin <= last; bin++) {
      const edge = bin === last ? high : low + (bin + 1) * binWidth;
      const share = right <= edge ? 1 : shareWithin(edge - left, long, short);
      masses[bin] += mass * (share - before);
      before = share;
    }
  };
}

/** The range that holds all the mass of every slice. */
export function rangeOf(slices: number, spread: (slice: number, visit: Visit) => void): Range {
  let [low, high] = [Infinity, -Infinity];
  for (let slice = 0; slice < slices; slice++) {
    spread(slice, (_, middle, long, short) => {
      low = Math.min(low, middle - (long + short) / 2);
      high = Math.max(high, middle + (long + short) / 2);
    });
  }
  if (!(high - low < Infinity)) {
    throw new MongeflowError(
      'out-of-range',
      `the slicer's values run from ${low} to ${high}; expected a finite range, so scale the density down`,
    );
  }
  // All the mass at one value still needs bins of some width.
  const margin = high - low > 1e-300 ? 0 : Math.max(0.5, 1e-9 * Math.abs(low));
  return [low - margin, high + margin];
}
