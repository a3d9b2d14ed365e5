// Keeps a window's sorted values up to date without sorting them again.

/** Copies go eight values at a time, so sorted arrays need this much room past their end. */
const BLOCK_BYTES: usize = 64;

/** How many of the eight values at `at` lie below `limit`. */
function countBelow(at: usize, limit: v128): usize {
  const below = i64x2.add(
    i64x2.add(f64x2.lt(v128.load(at), limit), f64x2.lt(v128.load(at, 16), limit)),
    i64x2.add(f64x2.lt(v128.load(at, 32), limit), f64x2.lt(v128.load(at, 48), limit)),
  );
  return usize(-(i32x4.extract_lane(below, 0) + i32x4.extract_lane(below, 2)));
}

/**
 * Writes `held` without `leaving` and with `entering` to `out`. All are sorted, and each leaving value is among
 * those held. The values between one change and the next are copied in blocks. Every array needs 64 spare bytes.
 *
 * WebAssembly has no prefetch, so `heldCount` values at `wanted` are touched on the way: memory then fetches them
 * while the merge is busy. The result means nothing; it only keeps those reads from being optimised away.
 */
export function slide(
  held: usize,
  heldCount: i32,
  leaving: usize,
  leavingCount: i32,
  entering: usize,
  enteringCount: i32,
  out: usize,
  wanted: usize,
): u32 {
  const toWanted = wanted - held;
  let touched: u32 = 0;
  // Infinities end each list, so that no loop needs a second test.
  const heldEnd = held + (usize(heldCount) << 3);
  for (let at: usize = 0; at < BLOCK_BYTES; at += 16) v128.store(heldEnd + at, f64x2.splat(Infinity));
  store<f64>(leaving + (usize(leavingCount) << 3), Infinity);
  store<f64>(entering + (usize(enteringCount) << 3), Infinity);

  // One more round than there are changes copies the rest, up to the infinities.
  for (let changes = leavingCount + enteringCount; changes >= 0; changes--) {
    const nextOut = v128.load64_splat(leaving);
    const nextIn = v128.load64_splat(entering);
    const limit = f64x2.pmin(nextOut, nextIn);
    const limitValue = f64x2.extract_lane(limit, 0);
    for (;;) {
      v128.store(out, v128.load(held));
      v128.store(out, v128.load(held, 16), 16);
      v128.store(out, v128.load(held, 32), 32);
      v128.store(out, v128.load(held, 48), 48);
      touched ^= load<u32>(held + toWanted);
      if (!(load<f64>(held, 56) < limitValue)) break;
      held += BLOCK_BYTES;
      out += BLOCK_BYTES;
    }
    const passed = inline.always(countBelow(held, limit)) << 3;
    // 8 where the change is an entry and 0 where it is an exit: a branch here would be a coin toss.
    const enters = usize(i32x4.extract_lane(f64x2.lt(nextIn, nextOut), 0) & 8);
    store<f64>(out + passed, limitValue);
    out += passed + enters;
    entering += enters;
    held += passed + (enters ^ 8);
    leaving += enters ^ 8;
  }
  return touched;
}
