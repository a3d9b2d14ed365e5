import { describe, expect, it } from 'vitest';
import { readBatches, readFrame } from '../src/rx.js';
import { collect, utf8, valuesOf } from './helpers.js';
import { rowsBeforeWaiting } from './text-outcome.js';

describe('live text', () => {
  it.each([
    ['a,b\n1,2\n', 1],
    ['a\r1\r', 1],
    ['a;b\n1,5;\n', 1],
    ['a\tb\n1.234\t2026-03-01\n', 1],
    ['1,2\n3,4\n', 2],
    ['a,b\n1,x\n2,x\n', 2],
    ['a;b\n1,234;1\n', 0],
    ['a;b\n1,234;1\n1,5;2\n', 2],
  ])('gives the rows of %j that are settled', async (text, rows) => {
    expect(await rowsBeforeWaiting(text)).toBe(rows);
  });

  it('reads a stream like its reference, with or without a header', async () => {
    const { columns: like } = await readFrame(utf8('size,x\nS,1\nM,2\n40,3\n'));
    for (const text of ['size,x\n40,1\nS,2\n', '40,1\nS,2\n'])
      expect(valuesOf(await readFrame(utf8(text), { like, live: true }))).toEqual({
        size: ['40', 'S'],
        x: [1, 2],
      });
    expect(await rowsBeforeWaiting('size,x\nS,1\n', { like })).toBe(1);
    await expect(readFrame(utf8('1,2,3\n4,5,6\n'), { like })).rejects.toThrow(/3 cells.*2 columns/);
  });

  it('refuses categories that later rows show to be numbers', async () => {
    const text = `a,b\nERR,1\nERR,1\n${'1.5,1\n'.repeat(200)}`;
    await expect(collect(readBatches(utf8(text), { live: true }))).rejects.toThrow(/line 2 has "ERR"/);
  });

  it('skips and counts bad rows, and goes on after an open quote', async () => {
    const lines: number[] = [];
    const notices: string[] = [];
    const frame = await readFrame(utf8('a,b\noops,0\n1,2\n3\n4,"5\n6,7\n8,"9\n10,11\n'), {
      live: true,
      onBadRow: 'skip',
      onSkippedRow: ({ line }) => lines.push(line),
      onNotice: ({ message }) => notices.push(message),
    });
    expect(valuesOf(frame)).toEqual({ a: [1, 6, 10], b: [2, 7, 11] });
    expect(lines.sort()).toEqual([2, 4, 5, 7]);
    expect(notices.at(-1)).toMatch(/4 bad rows/);
    expect(await rowsBeforeWaiting(`a,b\n1,2\n3,"4\n${'5,6\n'.repeat(25)}`, { onBadRow: 'skip' })).toBe(26);
  });
});
