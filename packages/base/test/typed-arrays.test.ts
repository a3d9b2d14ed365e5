import { expect, test } from 'vitest';
import {
  distinctRows,
  readCostMatrix,
  readMasses,
  readSamples,
  readSparseCosts,
  readWeights,
} from '../src/internal.js';

const integers = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array];
const makers = [
  ...[...integers, Float32Array, Float64Array, Buffer].map((Type) => [Type.name, (list) => Type.from(list)]),
  ...[BigInt64Array, BigUint64Array].map((Type) => [Type.name, (list) => Type.from(list, BigInt)]),
];

test.each(makers)('a %s serves wherever numbers do', (_, make) => {
  const square = { data: Float64Array.of(1, 2, 3, 100), dims: 2, rows: 2 };
  const view = make([9, 1, 2, 3, 100, 9]).subarray(1, 5);
  expect(readSamples({ data: view, dims: 2 }, 'x')).toEqual(square);
  expect(readSamples([make([1, 2]), make([3, 100])], 'x')).toEqual(square);
  expect(readSamples(view, 'x')).toEqual({ ...square, dims: 1, rows: 4 });
  expect(readCostMatrix({ data: view, dims: 2 }, 2, 2)).toEqual(square);
  expect([...readWeights(make([2, 2, 4]), 3, 'w')]).toEqual([0.25, 0.25, 0.5]);
  expect(readMasses(view, 'a')).toEqual({ values: square.data, total: 106 });
  const listed = readSparseCosts({ xRows: make([1, 0]), yRows: make([0, 1]), costs: make([5, 7]) }, 2, 2);
  expect([...listed.values, ...listed.columnOf]).toEqual([7, 5, 1, 0]);
});

test('a 64-bit integer is refused only if a double would round it', () => {
  expect([...readSamples(BigInt64Array.of(-(2n ** 60n), 2n ** 53n), 'x').data]).toEqual([
    -(2 ** 60),
    2 ** 53,
  ]);
  const data = BigInt64Array.of(0n, 0n, 2n ** 53n + 1n, 0n);
  expect(() => readSamples({ data, dims: 2 }, 'x')).toThrow(
    /x at row 1, column 0 is 9007199254740993, .*round/,
  );
  expect(() => readWeights(data, 4, 'w')).toThrow(/w\[2\] is 9007199254740993/);
});

test('data that holds no numbers is refused', () => {
  const data = new DataView(new ArrayBuffer(8));
  expect(() => readSamples({ data, dims: 1 }, 'x')).toThrow(/a DataView; expected a typed array/);
});

test('equal rows are one point, whatever the sign of a zero', () => {
  const samples = readSamples({ data: Float64Array.of(0, 1, 1, 0, -0, 1, 1, 1, 1, -0), dims: 2 }, 'x');
  expect(distinctRows(samples)).toEqual({
    firstRows: Int32Array.of(0, 1, 3),
    pointOfRow: Int32Array.of(0, 1, 0, 2, 1),
  });
});
