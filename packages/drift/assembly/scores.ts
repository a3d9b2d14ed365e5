/** Scores are whole multiples of one over this, so that their sums are exact in whatever order they are taken. */
export const STEPS_PER_UNIT: f32 = 256;
const LARGEST_STEPS: f64 = 4096 * 256;

function stepsBeyond(distance: f64): f64 {
  return (distance > 0 ? min(floor(distance * STEPS_PER_UNIT + 0.5), LARGEST_STEPS) : 0) + 1;
}

/** One step of a binary search, as arithmetic: a branch would be mispredicted half of the time. */
function narrow(knots: usize, at: usize, stride: usize, value: f64): usize {
  return at + usize(load<f64>(knots + at + stride) <= value) * stride;
}

/**
 * Maps doubles to single-precision scores, piecewise linearly. `knots` holds 64 doubles, Infinity after the one at
 * `last`; `slopes` has the slope below each, and one more. A value outside the knots scores outside their scores,
 * and one that is not finite scores NaN.
 */
export function toScores(
  raw: usize,
  count: i32,
  knots: usize,
  scores: usize,
  slopes: usize,
  last: usize,
  out: usize,
): void {
  const end = last << 3;
  const lowest = load<f64>(knots);
  const highest = load<f64>(knots + end);
  for (let i: usize = 0; i < usize(count); i++) {
    const value = load<f64>(raw + (i << 3));
    let steps: f64 = NaN;
    if (value >= lowest && value <= highest) {
      let at = inline.always(narrow(knots, 0, 256, value));
      at = inline.always(narrow(knots, at, 128, value));
      at = inline.always(narrow(knots, at, 64, value));
      at = inline.always(narrow(knots, at, 32, value));
      at = inline.always(narrow(knots, at, 16, value));
      at = inline.always(narrow(knots, at, 8, value));
      const rise = (value - load<f64>(knots + at)) * load<f64>(slopes + at, 8);
      steps = floor((load<f64>(scores + at) + (rise > 0 ? rise : 0)) * STEPS_PER_UNIT + 0.5);
    } else if (isFinite(value)) {
      steps =
        value < lowest
          ? load<f64>(scores) * STEPS_PER_UNIT - stepsBeyond((lowest - value) * load<f64>(slopes))
          : load<f64>(scores + end) * STEPS_PER_UNIT +
            stepsBeyond((value - highest) * load<f64>(slopes + end, 8));
    }
    store<f32>(out + (i << 2), f32(steps) * (1 / STEPS_PER_UNIT));
  }
}
