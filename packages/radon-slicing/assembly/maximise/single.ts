// The search for shapes only proposes starts, and works on standardised rows, so single precision serves it.
// Matrices are row-major. Their widths are multiples of 8, and their heights of 4.

function addProduct(sum: v128, a: v128, b: v128): v128 {
  return f32x4.add(sum, f32x4.mul(a, b));
}

/**
 * out = A B, which is `height` by `width`. Entry (i, k) of A lies `i * rowStep + k * innerStep` values after `a`,
 * so A may be read transposed. B has `inner` rows.
 */
export function multiplySingles(
  a: usize,
  rowStep: usize,
  innerStep: usize,
  b: usize,
  height: usize,
  inner: usize,
  width: usize,
  out: usize,
): void {
  const down = rowStep << 2;
  const along = innerStep << 2;
  const bytes = width << 2;
  const zero = f32x4.splat(0);
  for (let i: usize = 0; i < height; i += 4) {
    for (let column: usize = 0; column < bytes; column += 32) {
      let low0 = zero;
      let low1 = zero;
      let low2 = zero;
      let low3 = zero;
      let high0 = zero;
      let high1 = zero;
      let high2 = zero;
      let high3 = zero;
      let left = a + i * down;
      let right = b + column;
      const end = right + inner * bytes;
      do {
        const low = v128.load(right);
        const high = v128.load(right, 16);
        let factor = v128.load32_splat(left);
        low0 = addProduct(low0, factor, low);
        high0 = addProduct(high0, factor, high);
        factor = v128.load32_splat(left + down);
        low1 = addProduct(low1, factor, low);
        high1 = addProduct(high1, factor, high);
        factor = v128.load32_splat(left + 2 * down);
        low2 = addProduct(low2, factor, low);
        high2 = addProduct(high2, factor, high);
        factor = v128.load32_splat(left + 3 * down);
        low3 = addProduct(low3, factor, low);
        high3 = addProduct(high3, factor, high);
        left += along;
        right += bytes;
      } while (right < end);
      const to = out + i * bytes + column;
      v128.store(to, low0);
      v128.store(to, high0, 16);
      v128.store(to + bytes, low1);
      v128.store(to + bytes, high1, 16);
      v128.store(to + 2 * bytes, low2);
      v128.store(to + 2 * bytes, high2, 16);
      v128.store(to + 3 * bytes, low3);
      v128.store(to + 3 * bytes, high3, 16);
    }
  }
}

/** Each value's sign (for a `power` of 0), or that power of it (1 to 3), times the weight of its row. */
export function weighPowers(
  values: usize,
  rows: usize,
  width: usize,
  power: i32,
  weights: usize,
  out: usize,
): void {
  const signBit = f32x4.splat(-0.0);
  let at: usize = 0;
  for (let row: usize = 0; row < rows; row++) {
    const weight = v128.load32_splat(weights + (row << 2));
    for (const end = at + (width << 2); at < end; at += 16) {
      const value = v128.load(values + at);
      let result = power === 0 ? v128.xor(weight, v128.and(value, signBit)) : f32x4.mul(weight, value);
      if (power > 1) result = f32x4.mul(result, value);
      if (power > 2) result = f32x4.mul(result, value);
      v128.store(out + at, result);
    }
  }
}

/** sums[i] = the sum of the squares of row i. */
export function sumSingleSquares(values: usize, rows: usize, width: usize, sums: usize): void {
  let at = values;
  for (let row: usize = 0; row < rows; row++) {
    let sum = f32x4.splat(0);
    for (const end = at + (width << 2); at < end; at += 16)
      sum = addProduct(sum, v128.load(at), v128.load(at));
    const low = f32x4.extract_lane(sum, 0) + f32x4.extract_lane(sum, 1);
    store<f32>(sums + (row << 2), low + f32x4.extract_lane(sum, 2) + f32x4.extract_lane(sum, 3));
  }
}
