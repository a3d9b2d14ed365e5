import { type ErrorCode, MongeflowError } from './errors.js';

/** An array of numbers, or any typed array. 64-bit integers must be exact as doubles. */
export type Numbers = ArrayLike<number> | BigInt64Array | BigUint64Array;

export function isTypedArray(value: unknown): value is Numbers {
  return ArrayBuffer.isView(value) && !(value instanceof DataView);
}

/**
 * Turns an array of 64-bit integers into doubles, and refuses one that would be rounded. Any other value passes as
 * it is, for the caller to check. `nameOf` names an entry in the message.
 */
export function asDoubles(
  list: Numbers,
  code: ErrorCode,
  nameOf: (index: number) => string,
): ArrayLike<number> {
  if (!isTypedArray(list) || typeof list[0] !== 'bigint') return list as ArrayLike<number>;
  const doubles = new Float64Array(list.length);
  for (let i = 0; i < doubles.length; i++) {
    doubles[i] = Number(list[i]);
    if (Number.isSafeInteger(doubles[i]) || BigInt(doubles[i]) === list[i]) continue;
    throw new MongeflowError(
      code,
      `${nameOf(i)} is ${list[i]}, which a double would round; expected at most 2^53 in size, so subtract an offset or use a coarser unit`,
    );
  }
  return doubles;
}
