/** Reductions over the two lanes of a vector of doubles. */
export class Lanes {
  @inline static sum(pair: v128): f64 {
    return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
  }

  @inline static most(pair: v128): f64 {
    return max(f64x2.extract_lane(pair, 0), f64x2.extract_lane(pair, 1));
  }

  /** Four singles, added into two doubles. */
  @inline static widen(four: v128): v128 {
    return f64x2.add(f64x2.promote_low_f32x4(four), Lanes.upper(four));
  }

  /** The last two of four singles, as doubles. */
  @inline static upper(four: v128): v128 {
    return f64x2.promote_low_f32x4(v128.shuffle<f64>(four, four, 1, 1));
  }
}
