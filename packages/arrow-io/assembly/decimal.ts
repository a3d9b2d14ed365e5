// Decimal text to the nearest double. What cannot be settled quickly and exactly is NaN, and is left to the caller.

/** Powers of ten are tabled from -MOST_POWER to MOST_POWER, in 16 bytes each: see `powers-of-ten.ts`. */
const MOST_POWER = 100;
const MOST_EXACT_POWER = 22;
/** Any 19 digits fit in 64 bits. */
const MOST_DIGITS = 19;
const ZERO: u32 = 48;
const MINUS: u32 = 45;
const PLUS: u32 = 43;
const LOWER_E: u32 = 101;
const SCALES = memory.data<u64>([1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000]);
const EXACT_POWERS = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
  1e20, 1e21, 1e22,
]);

/** The first byte that `readNumber` did not take. */
export let numberEnd: usize = 0;
let digits: u64 = 0;

/** Both halves of a 64-bit word. */
function twice(half: u32): u64 {
  return (u64(half) << 32) | half;
}

/** Appends a run of digits to `digits`, eight at a time, and returns its end. */
function readDigits(at: usize): usize {
  let count: usize;
  do {
    const bytes = load<u64>(at) ^ twice(0x30303030);
    const others = ((bytes + twice(0x76767676)) | bytes) & twice(0x80808080);
    count = usize(ctz(others) >> 3);
    if (count === 0) break;
    let group = bytes << (64 - (u64(count) << 3));
    group = (group * 10 + (group >> 8)) & twice(0x00ff00ff);
    group = (group * 100 + (group >> 16)) & twice(0x0000ffff);
    digits = digits * load<u64>(SCALES + (count << 3)) + u32(group * 10000 + (group >> 32));
    at += count;
  } while (count === 8);
  return at;
}

function highProduct(a: u64, b: u64): u64 {
  const middle = (a >> 32) * u32(b) + ((u64(u32(a)) * u32(b)) >> 32);
  const cross = u64(u32(a)) * (b >> 32) + u32(middle);
  return (a >> 32) * (b >> 32) + (middle >> 32) + (cross >> 32);
}

/**
 * whole · 10^power. Where both are doubles, one operation rounds correctly (Clinger, 1990). Otherwise the leading 64
 * bits of the product are short of the truth by less than 2, which decides all but near ties (Lemire, 2021).
 */
function scale(whole: u64, power: i32, powers: usize): f64 {
  if (whole >> 53 === 0 && abs(power) <= MOST_EXACT_POWER) {
    const factor = load<f64>(EXACT_POWERS + (abs(power) << 3));
    return power < 0 ? f64(i64(whole)) / factor : f64(i64(whole)) * factor;
  }
  if (whole === 0 || abs(power) > MOST_POWER) return NaN;
  const entry = powers + ((power + MOST_POWER) << 4);
  const zeros = clz(whole);
  const product = highProduct(whole << zeros, load<u64>(entry));
  const spareBits = 10 + (product >> 63);
  const half = u64(1) << (spareBits - 1);
  if ((product & (2 * half - 1)) - (half - 1) <= 1) return NaN;
  const significand = ((product >> (spareBits - 1)) + 1) >> 1;
  // The significand's leading bit, and any carry from rounding, add to the exponent's field.
  const exponent = load<u64>(entry, 8) + 64 + spareBits - zeros + 1074;
  return reinterpret<f64>((exponent << 52) + significand);
}

/** The number that starts at `from`, with `mark` as its decimal mark. Eight bytes past its end must be readable. */
export function readNumber(from: usize, mark: u32, powers: usize): f64 {
  const isNegative = load<u8>(from) === MINUS;
  const start = from + usize(isNegative);
  const startsWithZero = load<u8>(start) === ZERO;
  digits = 0;
  let at = inline.always(readDigits(start));
  let count = i32(at - start);
  let power = 0;
  numberEnd = from;
  if (u32(load<u8>(at)) === mark) {
    const fraction = at + 1;
    at = inline.always(readDigits(fraction));
    power = i32(fraction - at);
    count -= power;
  } else if (startsWithZero && count > 1) {
    // Perhaps a code, which the column has to hear of.
    return NaN;
  }
  if (count === 0) return NaN;
  if (count > MOST_DIGITS) {
    for (let i = start; load<u8>(i) === ZERO || u32(load<u8>(i)) === mark; i++) {
      if (i === at) break;
      count -= i32(load<u8>(i) === ZERO);
    }
    if (count > MOST_DIGITS) return NaN;
  }
  const whole = digits;
  if ((load<u8>(at) | 32) === LOWER_E) {
    const sign: u32 = load<u8>(at + 1);
    const first = at + 1 + usize(sign === MINUS || sign === PLUS);
    digits = 0;
    at = readDigits(first);
    if (at === first || at > first + 3) return NaN;
    power += sign === MINUS ? -i32(digits) : i32(digits);
  }
  numberEnd = at;
  const size = inline.always(scale(whole, power, powers));
  return reinterpret<f64>(reinterpret<u64>(size) | (u64(isNegative) << 63));
}
