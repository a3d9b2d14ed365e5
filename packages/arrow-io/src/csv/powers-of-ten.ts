/** As in the kernel. */
const MOST_POWER = 100;
/** Enough bits for 64 to be left of the least power. */
const SHIFT = 512;

let table: Uint32Array | undefined;

/** For each power of ten, two 64-bit integers: its leading 64 bits, rounded down, and their power of two. */
export function powersOfTen(): Uint32Array {
  if (table) return table;
  const entries = new BigInt64Array(2 * (2 * MOST_POWER + 1));
  for (let power = -MOST_POWER, i = 0; power <= MOST_POWER; power++) {
    const [one, factor] = [1n << BigInt(SHIFT), 10n ** BigInt(Math.abs(power))];
    const scaled = power < 0 ? one / factor : one * factor;
    const dropped = scaled.toString(2).length - 64;
    entries[i++] = scaled >> BigInt(dropped);
    entries[i++] = BigInt(dropped - SHIFT);
  }
  return (table = new Uint32Array(entries.buffer));
}
