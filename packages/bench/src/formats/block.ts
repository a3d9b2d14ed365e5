import { randomFor } from '../clouds.js';

export const BLOCK_ROWS = 50_000;
export const NAMES = Array.from({ length: 16 }, (_, k) => `x${k}`);

/** The rows that every input repeats. They have four decimals, so that text holds them exactly. */
export function makeBlock(): number[][] {
  const random = randomFor('formats');
  return Array.from({ length: BLOCK_ROWS }, () => NAMES.map(() => Math.round(random.normal() * 1e5) / 1e4));
}

/** Cheap beside reading, yet changed by a lost row or a column out of place. */
export function checksum(data: ArrayLike<number>): number {
  let sum = 0;
  for (let i = NAMES.length - 1; i < data.length; i += NAMES.length) sum += Math.abs(data[i]);
  return sum;
}
