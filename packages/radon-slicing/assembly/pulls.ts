// A pull is the derivative of the 1-D cost with respect to one gap or one value, the plan being held fixed.

/** |gap|^exponent in both lanes. */
function magnitudePower(gaps: v128, exponent: f64): v128 {
  let base = f64x2.abs(gaps);
  const halves = u32(2 * min(exponent, 1024));
  if (f64(halves) !== 2 * exponent) {
    return f64x2(
      Math.pow(f64x2.extract_lane(base, 0), exponent),
      Math.pow(f64x2.extract_lane(base, 1), exponent),
    );
  }
  let power = halves & 1 ? f64x2.sqrt(base) : f64x2.splat(1);
  for (let bits = halves >> 1; bits > 0; bits >>= 1) {
    if (bits & 1) power = f64x2.mul(power, base);
    base = f64x2.mul(base, base);
  }
  return power;
}

/** Replaces each gap with p mass sign(gap) |gap|^(p - 1), or 0 if it is 0. Both arrays have room for one more. */
export function gapsToPulls(gaps: usize, masses: usize, count: i32, p: f64): void {
  for (let at: usize = 0; at < usize(count) << 3; at += 16) {
    const gap = v128.load(gaps + at);
    let slope = gap;
    if (p !== 2) {
      const signed = v128.bitselect(gap, inline.always(magnitudePower(gap, p - 1)), f64x2.splat(-0.0));
      slope = v128.and(signed, f64x2.ne(gap, f64x2.splat(0)));
    }
    v128.store(gaps + at, f64x2.mul(slope, f64x2.mul(v128.load(masses + at), f64x2.splat(p))));
  }
}

/**
 * Adds `sign` times each piece's pull to its row's place in `out`. `offsets` points at this side's half of the
 * first pair of offsets, and `rows` says where each sorted value came from.
 */
export function sharePulls(
  pulls: usize,
  offsets: usize,
  pieces: i32,
  rows: usize,
  sign: f64,
  out: usize,
): void {
  for (let at: usize = 0; at < usize(pieces) << 3; at += 8) {
    const place = out + (load<usize>(rows + (load<usize>(offsets + at) >> 1)) << 3);
    store<f64>(place, load<f64>(place) + sign * load<f64>(pulls + at));
  }
}
