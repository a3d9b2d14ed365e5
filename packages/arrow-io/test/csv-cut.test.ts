import { expect, it } from 'vitest';
import { readFrame } from '../src/index.js';

const rows = Array.from({ length: 20 }, (_, i) => `${i},${100 + i}.25\n`).join('');

async function* bytewise(text: string) {
  for (const byte of new TextEncoder().encode(text)) yield Uint8Array.of(byte);
}

it.each([
  ['20,12', true],
  ['20,', true],
  ['20,120.25', false],
  ['20,12\n', false],
  [',', false],
])('says whether a last line of %j may be cut short, however the bytes arrive', async (last, expected) => {
  const text = `a,b\n${rows}${last}`;
  for (const source of [new TextEncoder().encode(text), bytewise(text)]) {
    const codes: string[] = [];
    await readFrame(source, { onNotice: ({ code }) => codes.push(code) });
    expect(codes.includes('cut-row')).toBe(expected);
  }
});
