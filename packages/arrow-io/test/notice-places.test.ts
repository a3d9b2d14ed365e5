import { lastValueFrom, tap } from 'rxjs';
import { expect, test } from 'vitest';
import { readBatches, toFrames } from '../src/rx.js';

async function* chunksOf(text, size) {
  for (let start = 0; start < text.length; start += size) yield text.slice(start, start + size);
}

const rows = Array.from({ length: 60 }, (_, i) => [i + 0.5, i % 7 === 6 ? '' : 'pq'[i % 2]]);
const csv = rows
  .map(String)
  .toSpliced(50, 0, '# a remark')
  .toSpliced(40, 0, 'torn')
  .toSpliced(30, 0, 'word,p');
const json = rows
  .map(([x, kind], i) => JSON.stringify({ x, kind, ...(i === 50 && { late: 1 }) }))
  .toSpliced(30, 0, '{"x":]}');

test.each([
  ['CSV', ['x,kind', ...csv], 'comments'],
  ['JSON Lines', json, 'late-key'],
])('notices on %s keep their place among the rows, however the bytes are cut', async (_, lines, code) => {
  for (const size of [1, 37, 300, 1e6]) {
    const seen = [];
    const notices = [];
    const onNotice = (notice) => notices.push([notice.code, seen.length]);
    const record = ({ columns: [x, kind] }) =>
      x.values.forEach((value, row) => seen.push([value, kind.labels[kind.codes[row]] ?? '']));
    const batches = readBatches(chunksOf(`${lines.join('\n')}\n`, size), { onBadRow: 'skip', onNotice });
    await lastValueFrom(batches.pipe(toFrames(), tap(record)));
    expect(seen).toEqual(rows);
    expect(notices).toEqual([
      ['bad-row', 30],
      [code, 50],
      ['rows-skipped', 60],
    ]);
  }
});
