import { MongeflowError } from '@mongeflow/base';
import { describeValue, isList } from '@mongeflow/base/internal';

/** A checked copy of `count` whole numbers below `end`. */
export function readIndices(indices: unknown, count: number, end: number, name: string): Int32Array {
  if (!isList(indices) || indices.length !== count) {
    const found = isList(indices) ? `has ${indices.length} values` : `is ${describeValue(indices)}`;
    throw new MongeflowError('dimension-mismatch', `${name} ${found}; expected ${count}, one for each entry`);
  }
  return new Int32Array(count).map((_, k) => {
    const index = indices[k] as number;
    if (Number.isInteger(index) && index >= 0 && index < end) return index;
    throw new MongeflowError(
      'out-of-range',
      `${name}[${k}] is ${describeValue(index)}; expected a whole number from 0 to ${end - 1}`,
    );
  });
}
