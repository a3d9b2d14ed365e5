import { numberEnd, readNumber } from './decimal';

const LINE_FEED: u32 = 10;
const HASH: u32 = 35;

/**
 * Splits unquoted UTF-8 lines, up to the first that has not `width` cells or may be a comment, and returns how many
 * came before it. `marks` has an i32 for each column: its decimal mark, or 0 if it is not to be read as numbers.
 *
 * Fills `values` column by column, `stride` apart, with NaN for what is not a plain number; `starts` with where each
 * cell starts, in UTF-16 units, and where the next would; and `counts` with the numbers read in each line.
 */
export function splitLines(
  text: usize,
  end: usize,
  separator: u32,
  width: usize,
  marks: usize,
  powers: usize,
  values: usize,
  stride: usize,
  starts: usize,
  counts: usize,
): usize {
  let at = text;
  // Moves on with each byte that adds no UTF-16 unit.
  let origin = text;
  let row: usize = 0;
  store<u32>(starts, 0);
  for (; at < end && row < stride && load<u8>(at) !== HASH; row++) {
    let count = 0;
    for (let column: usize = 0; column < width; column++) {
      const mark = load<u32>(marks + (column << 2));
      let value: f64 = NaN;
      if (mark !== 0) {
        value = inline.always(readNumber(at, mark, powers));
        at = numberEnd;
      }
      let byte: u32 = load<u8>(at);
      while (byte !== separator && byte !== LINE_FEED) {
        value = NaN;
        origin += usize((byte & 0xc0) === 0x80) - usize(byte >= 0xf0);
        byte = load<u8>(++at);
      }
      if ((byte === LINE_FEED) !== (column === width - 1)) return row;
      count += i32(value === value);
      store<f64>(values + ((column * stride + row) << 3), value);
      starts += 4;
      store<u32>(starts, u32(++at - origin));
    }
    store<i32>(counts + (row << 2), count);
  }
  return row;
}
