import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { csv, file, ofType, range, records, run, start } from './support.js';

file('reference.csv', csv('a', [1, 3]));
const monitor = 'monitor --reference reference.csv --scale none --p 1 --method exact --window 2';

describe.concurrent('monitor', () => {
  it('prints an update for each window, then a summary', async () => {
    const all = await records(`${monitor} -`, csv('a', [1, 3, 11, 13, 100]));
    expect(ofType(all, 'update')).toMatchObject([
      { rows: [0, 2], estimates: { exact: { distance: 0 } } },
      { rows: [2, 4], estimates: { exact: { distance: 10 } } },
      { rows: [4, 5], partial: true, estimates: { exact: { distance: 98 } } },
    ]);
    expect(all.at(-1)).toMatchObject({ type: 'summary', rows: 5, updates: 3, leftover: 0 });
  });

  it('slides by the hop, in a table for people', async () => {
    const { stdout } = await run(`${monitor} --hop 1 ${file('stream.csv', csv('a', [1, 3, 5]))}`);
    expect(stdout).toMatch(/^rows +exact.*\n0-2 +0\b.*\n1-3 +2\.000.*\n3 rows, 2 updates/);
  });

  it('prints an update while the pipe is still open', async () => {
    const child = start(`${monitor} --json`);
    child.stdin.write(csv('a', [2, 4]));
    for await (const line of createInterface(child.stdout))
      if (JSON.parse(line).type === 'update') child.stdin.end();
    expect(child.stdin.writableEnded).toBe(true);
  });

  it('keeps what it printed before a bad row', async () => {
    const { stdout, stderr, status } = await run(`${monitor} --json`, csv('a', [1, 3, '4,5', 6]));
    expect(status).toBe(2);
    expect(stdout).toContain('"rows":[0,2]');
    expect(stderr).toMatch(/standard input.*line 4/);
  });

  it('says when the stream has no rows', async () => {
    expect(await records(`${monitor} ${file('short.csv', csv('a', []))}`)).toContainEqual(
      expect.objectContaining({ code: 'no-window' }),
    );
  });

  it('ends quietly when its reader leaves', async () => {
    const child = start(
      `${monitor} --json ${file(
        'long.csv',
        csv(
          'a',
          range(200_000).map((i) => i % 3),
        ),
      )}`,
    );
    child.stdout.once('data', () => child.stdout.destroy());
    expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [0, null]]);
  });
});
