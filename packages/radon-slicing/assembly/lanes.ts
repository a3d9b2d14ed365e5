/** Moves between the two lanes of f64 vectors. */
export class Lanes {
  @inline static sum(pair: v128): f64 {
    return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
  }

  @inline static firsts(a: v128, b: v128): v128 {
    return v128.shuffle<f64>(a, b, 0, 2);
  }

  @inline static seconds(a: v128, b: v128): v128 {
    return v128.shuffle<f64>(a, b, 1, 3);
  }

  /** Stores the first lanes of `a` and `b` at `at`, and the second lanes `apart` bytes further on. */
  @inline static storeApart(at: usize, apart: usize, a: v128, b: v128): void {
    v128.store(at, Lanes.firsts(a, b));
    v128.store(at + apart, Lanes.seconds(a, b));
  }
}
