import { expect, it } from 'vitest';
import { readFrame } from '../src/index.js';
import { utf8, valuesOf } from './helpers.js';

it('keeps names on their columns where rows have labels and lines end with a separator', async () => {
  const frame = await readFrame(utf8('a,b,\n1,1.5,2,\n2,3,4,\n'));
  expect(valuesOf(frame)).toEqual({ a: [1.5, 3], b: [2, 4] });
});

it('takes a label for the same whichever way its accents are saved', async () => {
  const { columns } = await readFrame(utf8('city,n\nZ\u00fcrich,1\nZu\u0308rich,2\n'));
  expect(columns[0]).toMatchObject({ labels: ['Z\u00fcrich'], codes: Int32Array.of(0, 0) });
});
