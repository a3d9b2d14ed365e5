import type { Frame } from '@mongeflow/base';
import { blocksOf, type Guide, LEAST_ROWS, type Order, valuesOf, varianceOf } from '../calibration/order.js';
import { isMonotone, isWhiteWithin, meansOf } from '../calibration/steps.js';
import type { Feature } from '../signals/features.js';
import { finiteValues } from '../signals/statistics.js';

/** Two courses are the same if their difference has no more than this share of the variance of the reference's. */
const MOST_MISMATCH = 0.1;
/** A key has no noise, and a month that is missing from a year moves its course very little. */
const MOST_MISMATCH_OF_KEY = 0.001;

/** A stretch of one group is white too, but lacks the variance between groups. */
function isShuffled({ course, variance }: Guide, values: Float64Array): boolean {
  const between = varianceOf(Float64Array.from(course));
  return varianceOf(values) > variance - between / 4 && isWhiteWithin(values, [0, values.length]);
}

/** Whether the values take the reference's course, at any level. */
function followsCourse({ kind, course }: Guide, values: Float64Array): boolean {
  const means = meansOf(values, blocksOf(values.length));
  const mismatch = varianceOf(Float64Array.from(means, (mean, k) => mean - course[k]));
  const allowed =
    (kind === 'key' ? MOST_MISMATCH_OF_KEY : MOST_MISMATCH) * varianceOf(Float64Array.from(course));
  // Neighbouring rows tell how far noise alone moves a block's mean.
  const noise = varianceOf(values.subarray(1).map((value, row) => value - values[row]));
  return mismatch < allowed + Math.min((noise * course.length) / values.length, 2 * allowed);
}

function isWholeBy(guide: Guide, values: Float64Array, isWholeFile: boolean): boolean {
  const { kind, course, middles } = guide;
  const present = finiteValues(values);
  const [first, last] = [course[0], course[course.length - 1]];
  const isSorted = kind === 'sample' || kind === 'rising';
  const countsOn = isSorted && (present[0] - last) * (last - first) >= 0 && isMonotone(values);
  if (countsOn) return false;
  if (isWholeFile && kind === 'sample') return true;
  if (present.length < Math.max(LEAST_ROWS, values.length / 2)) return false;
  if (isShuffled(guide, values)) return true;
  if (isWholeFile && middles && isMonotone(values)) {
    const ends = [...middles.values()];
    if (present[0] === ends[0] && present.at(-1) === ends.at(-1)) return true;
  }
  return followsCourse(guide, values);
}

/**
 * Whether the rows are a sample of all the reference's parts, and no stretch of them. A window of a stream has to
 * match in its proportions too, since a cut through a sorted stream changes those.
 */
export function isWholeSample(
  { guides }: Order,
  features: readonly Feature[],
  { columns }: Frame,
  isWholeFile: boolean,
): boolean {
  return guides.some((guide) =>
    isWholeBy(guide, valuesOf(guide, features[guide.place], columns[guide.place]), isWholeFile),
  );
}
