import { makeVector, type RecordBatch } from 'apache-arrow';
import { embeddingData } from '../columns/lists.js';
import { namedBatch } from '../columns/named-batch.js';
import { numberData } from '../columns/to-arrow.js';
import { MAX_COLUMNS } from '../limits.js';
import type { ReadOptions } from '../options.js';

/** A wider matrix is taken for an embedding, whose coordinates mean nothing one by one. */
const MAX_SEPARATE_COLUMNS = 32;
const NUMBERED_NAME = /^column\d+$/i;

/** A name for each column of a matrix, or one name for the whole as an embedding. */
export function nameColumns(
  width: number,
  { like = [], columns = [], exclude = [] }: ReadOptions,
): string[] | string {
  if (like.length === 1 && like[0].kind === 'embedding') return like[0].name;
  if (like.length === width) return like.map(({ name }) => name);
  const isAskedByNumber =
    width <= MAX_COLUMNS && [...columns, ...exclude].some((name) => NUMBERED_NAME.test(name));
  if (width > MAX_SEPARATE_COLUMNS && !isAskedByNumber) return 'embedding';
  return Array.from({ length: width }, (_, i) => `column${i + 1}`);
}

/** 64-bit integers stay as they are where some are labels, whose every digit counts. */
export type Values = Float64Array | BigInt64Array | BigUint64Array;

export const emptyLike = (values: Values, length: number): Values =>
  new (values.constructor as new (length: number) => Values)(length);

/** Row-major numbers as a batch. */
export function matrixBatch(values: Values, width: number, names: string[] | string): RecordBatch {
  const rows = values.length / width;
  if (typeof names === 'string')
    return namedBatch([{ name: names, data: embeddingData(values as Float64Array, width) }], rows);
  const columns = names.map((name, i) => {
    const column = emptyLike(values, rows);
    for (let row = 0; row < rows; row++) column[row] = values[row * width + i];
    return {
      name,
      data: column instanceof Float64Array ? numberData(column) : makeVector(column as BigInt64Array).data[0],
    };
  });
  return namedBatch(columns, rows);
}
