// The costs from one point to all of a cloud, and the least difference between them and a potential.
// The cloud lies in blocks of 8 points, each holding 8 values of one coordinate after another. Buffers of
// costs and of potentials have room for whole blocks.

const EUCLIDEAN = 0;
const MANHATTAN = 1;
const CHEBYSHEV = 2;
const BLOCK_BYTES = 64;
/** Below this, a sum of squares may have lost digits to underflow. */
const LEAST_SAFE_SQUARE = 1e-290;

class Gaps {
  @inline static gather(norm: i32, total: v128, coordinate: v128, others: usize): v128 {
    const gap = f64x2.sub(coordinate, v128.load(others));
    if (norm === EUCLIDEAN) return f64x2.add(total, f64x2.mul(gap, gap));
    return norm === MANHATTAN ? f64x2.add(total, f64x2.abs(gap)) : f64x2.pmax(total, f64x2.abs(gap));
  }

  /** Inlined once for each norm, so that no branch is left in the loop. */
  @inline static toAll(norm: i32, point: usize, cloud: usize, dims: usize, count: usize, out: usize): void {
    const outEnd = out + (count << 3);
    const pointEnd = point + (dims << 3);
    let others = cloud;
    let block = out;
    do {
      let first = f64x2.splat(0);
      let second = first;
      let third = first;
      let fourth = first;
      let at = point;
      do {
        const coordinate = v128.load64_splat(at);
        first = Gaps.gather(norm, first, coordinate, others);
        second = Gaps.gather(norm, second, coordinate, others + 16);
        third = Gaps.gather(norm, third, coordinate, others + 32);
        fourth = Gaps.gather(norm, fourth, coordinate, others + 48);
        others += BLOCK_BYTES;
        at += 8;
      } while (at < pointEnd);
      v128.store(block, first);
      v128.store(block, second, 16);
      v128.store(block, third, 32);
      v128.store(block, fourth, 48);
      block += BLOCK_BYTES;
    } while (block < outEnd);
  }
}

/** The euclidean distance to one point of the cloud, scaled so that no square overflows or underflows. */
function scaledDistance(point: usize, cloud: usize, dims: usize, index: usize): f64 {
  const other = cloud + (index >> 3) * dims * BLOCK_BYTES + ((index & 7) << 3);
  let largest: f64 = 0;
  for (let k: usize = 0; k < dims; k++) {
    largest = max(largest, abs(load<f64>(point + (k << 3)) - load<f64>(other + k * BLOCK_BYTES)));
  }
  if (largest === 0 || largest === Infinity) return largest;
  let squares: f64 = 0;
  for (let k: usize = 0; k < dims; k++) {
    const gap = (load<f64>(point + (k << 3)) - load<f64>(other + k * BLOCK_BYTES)) / largest;
    squares += gap * gap;
  }
  return largest * sqrt(squares);
}

function takeRoots(point: usize, cloud: usize, dims: usize, count: usize, out: usize): void {
  const least = f64x2.splat(LEAST_SAFE_SQUARE);
  const most = f64x2.splat(f64.MAX_VALUE);
  let index: usize = 0;
  do {
    const at = out + (index << 3);
    const squares = v128.load(at);
    if (v128.any_true(v128.or(f64x2.lt(squares, least), f64x2.gt(squares, most)))) {
      store<f64>(at, scaledDistance(point, cloud, dims, index));
      store<f64>(at, scaledDistance(point, cloud, dims, index + 1), 8);
    } else v128.store(at, f64x2.sqrt(squares));
    index += 2;
  } while (index < count);
}

/** Writes the squared euclidean distances from `point` to the cloud's `count` points. */
export function squaredDistances(point: usize, cloud: usize, dims: usize, count: usize, out: usize): void {
  Gaps.toAll(EUCLIDEAN, point, cloud, dims, count, out);
}

/** Writes the distances from `point` to the cloud's `count` points. */
export function distances(
  norm: i32,
  point: usize,
  cloud: usize,
  dims: usize,
  count: usize,
  out: usize,
): void {
  if (norm === MANHATTAN) Gaps.toAll(MANHATTAN, point, cloud, dims, count, out);
  else if (norm === CHEBYSHEV) Gaps.toAll(CHEBYSHEV, point, cloud, dims, count, out);
  else {
    squaredDistances(point, cloud, dims, count, out);
    takeRoots(point, cloud, dims, count, out);
  }
}

/** Replaces each value by (factor * value)^power. */
export function raise(values: usize, count: usize, factor: f64, power: f64): void {
  const end = values + (count << 3);
  const whole = <u32>min(power, 1024);
  if (<f64>whole !== power) {
    for (let at = values; at < end; at += 8) store<f64>(at, Math.pow(factor * load<f64>(at), power));
    return;
  }
  for (let at = values; at < end; at += 16) {
    let square = f64x2.mul(f64x2.splat(factor), v128.load(at));
    let product = f64x2.splat(1);
    for (let bits = whole; bits > 0; bits >>= 1) {
      if (bits & 1) product = f64x2.mul(product, square);
      square = f64x2.mul(square, square);
    }
    v128.store(at, product);
  }
}

/** The least of shrink * cost - potential. Past `count`, the potential is -Infinity and no cost is NaN. */
export function leastDifference(costs: usize, potential: usize, count: usize, shrink: f64): f64 {
  const factor = f64x2.splat(shrink);
  let even = f64x2.splat(Infinity);
  let odd = even;
  let at: usize = 0;
  do {
    even = f64x2.pmin(even, f64x2.sub(f64x2.mul(factor, v128.load(costs + at)), v128.load(potential + at)));
    odd = f64x2.pmin(
      odd,
      f64x2.sub(f64x2.mul(factor, v128.load(costs + at, 16)), v128.load(potential + at, 16)),
    );
    at += 32;
  } while (at < count << 3);
  const least = f64x2.pmin(even, odd);
  return min(f64x2.extract_lane(least, 0), f64x2.extract_lane(least, 1));
}
