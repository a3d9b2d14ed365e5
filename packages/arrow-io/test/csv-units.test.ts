import { expect, it } from 'vitest';
import { readFrame } from '../src/index.js';

it.each([
  ['a,b,c,d\n,,-,\n1,2,3,4\n5,6,7,8\n', true],
  ['a;b\r\n--;--\r\n1;2\r\n3;4\r\n', true],
  ['a,b\n-,2\n3,4\n', false],
  ['a,b\n1,2\n-,-\n3,4\n', false],
])('says whether %j may have a row of units', async (text, expected) => {
  const codes: string[] = [];
  await readFrame(new TextEncoder().encode(text), { onNotice: ({ code }) => codes.push(code) });
  expect(codes.includes('units-row')).toBe(expected);
});
