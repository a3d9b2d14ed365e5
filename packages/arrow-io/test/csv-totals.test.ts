import { expect, it } from 'vitest';
import { readFrame } from '../src/index.js';

it.each([
  ['day,n\nmon,1\ntue,2\nTotal,3\n,\n', true],
  ['day;n\nmon;1\ntue;2\n"Grand total:";3', true],
  ['day,n\ntotal,1\ntue,2\n', false],
])('says whether %j ends with a row of totals', async (text, expected) => {
  const codes: string[] = [];
  await readFrame(new TextEncoder().encode(text), { onNotice: ({ code }) => codes.push(code) });
  expect(codes.includes('totals-row')).toBe(expected);
});
