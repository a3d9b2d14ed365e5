function hornerStep(sum: v128, x: v128, coefficient: f64): v128 {
  return f64x2.add(f64x2.mul(sum, x), f64x2.splat(coefficient));
}

/** log(x) = k log 2 + 2 atanh((m - 1) / (m + 1)), where x = m 2^k and m is within a factor sqrt(2) of 1. */
function logPair(x: v128): v128 {
  const isSubnormal = f64x2.lt(x, f64x2.splat(f64.MIN_NORMAL_VALUE));
  x = v128.bitselect(f64x2.mul(x, f64x2.splat(2.0 ** 54)), x, isSubnormal);
  const one = f64x2.splat(1);
  const biased = i64x2.shr_u(i64x2.add(x, i64x2.sub(one, f64x2.splat(Math.SQRT1_2))), 52);
  const m = i64x2.add(i64x2.sub(x, i64x2.shl(biased, 52)), one);
  // A small whole number in the low bits of 2^52 is converted by subtracting 2^52.
  let k = f64x2.sub(v128.or(biased, f64x2.splat(2.0 ** 52)), f64x2.splat(2.0 ** 52 + 1023));
  k = f64x2.sub(k, v128.and(f64x2.splat(54), isSubnormal));
  const s = f64x2.div(f64x2.sub(m, one), f64x2.add(m, one));
  const square = f64x2.mul(s, s);
  let series = f64x2.splat(2.0 / 17);
  series = inline.always(hornerStep(series, square, 2.0 / 15));
  series = inline.always(hornerStep(series, square, 2.0 / 13));
  series = inline.always(hornerStep(series, square, 2.0 / 11));
  series = inline.always(hornerStep(series, square, 2.0 / 9));
  series = inline.always(hornerStep(series, square, 2.0 / 7));
  series = inline.always(hornerStep(series, square, 2.0 / 5));
  series = inline.always(hornerStep(series, square, 2.0 / 3));
  series = inline.always(hornerStep(series, square, 2));
  return f64x2.add(f64x2.mul(k, f64x2.splat(Math.LN2)), f64x2.mul(series, s));
}

/** Turns a line of non-negative entries into the costs whose Gibbs kernel they are: 0 becomes Infinity. */
export function negativeLogs(line: usize, width: i32): void {
  const end = line + ((<usize>width) << 3);
  do {
    const entries = v128.load(line);
    const costs = f64x2.neg(inline.always(logPair(entries)));
    v128.store(line, v128.bitselect(costs, f64x2.splat(Infinity), f64x2.gt(entries, f64x2.splat(0))));
  } while ((line += 16) < end);
}
