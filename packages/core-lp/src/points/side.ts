import type { Matrix } from '@mongeflow/base';
import { Random, selectRows } from '@mongeflow/base/internal';
import type { Cloud } from './cloud.js';

/** One sample, prepared for the solver: repeated rows are merged, and rows without weight are left out. */
export interface Side {
  readonly samples: Matrix;
  /** The caller's rows, where `samples` holds their directions. */
  readonly given?: Matrix;
  /** One for each row of `samples`, in the units of `cloud.masses`. */
  readonly weights: Float64Array;
  /** The distinct points, shuffled, since sorted input would make every sweep keep replacing its shortlists. */
  readonly cloud: Cloud;
  /** For each row of `samples`, its row in `cloud`, or -1 if it has no weight. */
  readonly pointOfRow: Int32Array;
}

/** Whole weights are kept as they are, which makes every flow exact. Others are replaced by their shares. */
export function exactWeights(
  given: ArrayLike<number> | undefined,
  shares: Float64Array | undefined,
): Float64Array | undefined {
  if (given === undefined) return undefined;
  const weights = Float64Array.from(given);
  return weights.every((weight) => Number.isInteger(weight) && weight < 2 ** 53) ? weights : shares;
}

function hashRow(words: Int32Array, start: number, end: number): number {
  let hash = 0;
  for (let i = start; i < end; i++) {
    hash = Math.imul(hash ^ words[i], 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return Math.imul(hash, 0x85ebca6b) >>> 8;
}

function sameRows({ data, dims }: Matrix, a: number, b: number): boolean {
  for (let k = 0; k < dims; k++) if (data[a * dims + k] !== data[b * dims + k]) return false;
  return true;
}

export function prepareSide(
  samples: Matrix,
  weights: Float64Array = new Float64Array(samples.rows).fill(1),
): Side {
  const { data, dims, rows } = samples;
  const words = new Int32Array(data.buffer, data.byteOffset, 2 * data.length);
  const mask = 2 ** Math.ceil(Math.log2(2 * rows)) - 1;
  const table = new Int32Array(mask + 1).fill(-1);
  const pointOfRow = new Int32Array(rows).fill(-1);
  const firstRows = new Int32Array(rows);
  const masses = new Float64Array(rows);
  let points = 0;
  for (const row of new Random(0).choose(rows, rows)) {
    if (weights[row] === 0) continue;
    let slot = hashRow(words, 2 * row * dims, 2 * (row + 1) * dims) & mask;
    while (table[slot] >= 0 && !sameRows(samples, firstRows[table[slot]], row)) slot = (slot + 1) & mask;
    if (table[slot] < 0) {
      firstRows[points] = row;
      table[slot] = points++;
    }
    pointOfRow[row] = table[slot];
    masses[table[slot]] += weights[row];
  }
  const cloud = { ...selectRows(samples, firstRows.subarray(0, points)), masses: masses.slice(0, points) };
  return { samples, weights, cloud, pointOfRow };
}
