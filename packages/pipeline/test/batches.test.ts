import { of } from 'rxjs';
import { expect, it } from 'vitest';
import { copyBatch } from '../src/batches.js';
import { windows } from '../src/index.js';
import { collect } from './support.js';

it('copies a Buffer, which its source may reuse', () => {
  const data = Buffer.from([1, 2]);
  const copies = [copyBatch(data), copyBatch({ data, dims: 2 }).data, copyBatch([data])[0]];
  data.fill(0);
  expect(copies.flatMap((copy) => [...copy])).toEqual([1, 2, 1, 2, 1, 2]);
});

it('cuts windows from typed arrays of any kind', async () => {
  const batches = [Uint8ClampedArray.of(1, 255), Int16Array.of(-3, 4), BigInt64Array.of(5n, 6n)];
  const [{ samples }] = await collect(
    of(...batches.map((data) => ({ data, dims: 2 }))).pipe(windows({ size: 3 })),
  );
  expect([...samples.data]).toEqual([1, 255, -3, 4, 5, 6]);
});
