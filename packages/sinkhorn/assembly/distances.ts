// Distances from one point to all others. Those are stored in blocks of 8 points, coordinate by coordinate.

const SQUARED = 0;
const MANHATTAN = 1;
const CHEBYSHEV = 2;

class Distances {
  @inline static add(norm: i32, total: v128, coordinate: v128, other: usize): v128 {
    const gap = f64x2.sub(v128.load(other), coordinate);
    if (norm === SQUARED) return f64x2.add(total, f64x2.mul(gap, gap));
    return norm === MANHATTAN ? f64x2.add(total, f64x2.abs(gap)) : f64x2.pmax(total, f64x2.abs(gap));
  }

  @inline static row(norm: i32, point: usize, blocks: usize, dims: usize, out: usize, width: usize): void {
    const end = out + (width << 3);
    const pointEnd = point + (dims << 3);
    do {
      let first = f64x2.splat(0);
      let second = first;
      let third = first;
      let fourth = first;
      let at = point;
      do {
        const coordinate = v128.load64_splat(at);
        first = Distances.add(norm, first, coordinate, blocks);
        second = Distances.add(norm, second, coordinate, blocks + 16);
        third = Distances.add(norm, third, coordinate, blocks + 32);
        fourth = Distances.add(norm, fourth, coordinate, blocks + 48);
        blocks += 64;
        at += 8;
      } while (at < pointEnd);
      v128.store(out, first);
      v128.store(out, second, 16);
      v128.store(out, third, 32);
      v128.store(out, fourth, 48);
      out += 64;
    } while (out < end);
  }
}

export function squaredRow(point: usize, blocks: usize, dims: usize, out: usize, width: usize): void {
  Distances.row(SQUARED, point, blocks, dims, out, width);
}

export function manhattanRow(point: usize, blocks: usize, dims: usize, out: usize, width: usize): void {
  Distances.row(MANHATTAN, point, blocks, dims, out, width);
}

export function chebyshevRow(point: usize, blocks: usize, dims: usize, out: usize, width: usize): void {
  Distances.row(CHEBYSHEV, point, blocks, dims, out, width);
}

/** Replaces each value v by (factor v)^power. Whole and half powers, the usual ones, avoid the slow `pow`. */
export function raiseRow(row: usize, width: usize, factor: f64, power: f64): void {
  const end = row + (width << 3);
  if (power > 16 || floor(2 * power) !== 2 * power) {
    for (let at = row; at < end; at += 8) store<f64>(at, Math.pow(factor * load<f64>(at), power));
    return;
  }
  const whole = <i32>power;
  const hasHalf = power > <f64>whole;
  for (let at = row; at < end; at += 16) {
    const value = f64x2.mul(v128.load(at), f64x2.splat(factor));
    let raised = hasHalf ? f64x2.sqrt(value) : value;
    for (let times = hasHalf ? 0 : 1; times < whole; times++) raised = f64x2.mul(raised, value);
    v128.store(at, raised);
  }
}
