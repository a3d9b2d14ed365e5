// The transpose of a projection: each row gathers the directions, weighted by its pulls on their slices.

function addFour(at: usize, low: v128, high: v128): void {
  v128.store(at, f64x2.add(v128.load(at), low));
  v128.store(at, f64x2.add(v128.load(at, 16), high), 16);
}

/** Rows a, b, c and d in four columns, with all sixteen sums in registers. */
function backProjectBlock(
  pulls: usize,
  end: usize,
  stride: usize,
  directions: usize,
  rowBytes: usize,
  out: usize,
): void {
  let aLow = f64x2.splat(0);
  let aHigh = aLow;
  let bLow = aLow;
  let bHigh = aLow;
  let cLow = aLow;
  let cHigh = aLow;
  let dLow = aLow;
  let dHigh = aLow;
  do {
    const low = v128.load(directions);
    const high = v128.load(directions, 16);
    let pull = v128.load64_splat(pulls);
    aLow = f64x2.add(aLow, f64x2.mul(low, pull));
    aHigh = f64x2.add(aHigh, f64x2.mul(high, pull));
    pull = v128.load64_splat(pulls, 8);
    bLow = f64x2.add(bLow, f64x2.mul(low, pull));
    bHigh = f64x2.add(bHigh, f64x2.mul(high, pull));
    pull = v128.load64_splat(pulls, 16);
    cLow = f64x2.add(cLow, f64x2.mul(low, pull));
    cHigh = f64x2.add(cHigh, f64x2.mul(high, pull));
    pull = v128.load64_splat(pulls, 24);
    dLow = f64x2.add(dLow, f64x2.mul(low, pull));
    dHigh = f64x2.add(dHigh, f64x2.mul(high, pull));
    directions += rowBytes;
    pulls += stride;
  } while (pulls < end);
  inline.always(addFour(out, aLow, aHigh));
  inline.always(addFour(out + rowBytes, bLow, bHigh));
  inline.always(addFour(out + 2 * rowBytes, cLow, cHigh));
  inline.always(addFour(out + 3 * rowBytes, dLow, dHigh));
}

/**
 * Adds to each row of `out` its pulls times the directions. Slice s has its pulls at `pulls + s * stride`.
 * `directions` and `out` are row-major with `width` values a row, a multiple of 4. `rows` is rounded up to one.
 */
export function backProject(
  pulls: usize,
  rows: i32,
  stride: usize,
  directions: usize,
  slices: i32,
  width: i32,
  out: usize,
): void {
  const rowBytes = usize(width) << 3;
  for (let row = 0; row < rows; row += 4, pulls += 32, out += rowBytes << 2) {
    const end = pulls + usize(slices) * stride;
    for (let column: usize = 0; column < rowBytes; column += 32) {
      backProjectBlock(pulls, end, stride, directions + column, rowBytes, out + column);
    }
  }
}
