import { Bool, Float64, Int64, Table, tableToIPC, Utf8, vectorFromArray } from 'apache-arrow';
import { describe, expect, it } from 'vitest';
import { csv, expectRefusal, file, noisy, ofType, range, records, run } from './support.js';

const TYPES = { string: Utf8, number: Float64, boolean: Bool, bigint: Int64 };
const literal = (cell) => (typeof cell === 'bigint' ? cell : JSON.stringify(cell));
const WRITERS = {
  csv: (rows) => csv('a,x', rows),
  jsonl: (rows) => rows.map(([a, x]) => `{"a":${literal(a)},"x":${x}}\n`).join(''),
  arrows: (rows) => {
    const [a, x] = [0, 1].map((k) =>
      vectorFromArray(
        rows.map((row) => row[k]),
        new TYPES[typeof rows[0][k]](),
      ),
    );
    return tableToIPC(new Table({ a, x }));
  },
};
const rowsOf = (make) => noisy(300, 1, (i, normal) => [make(i, normal), normal()]);
const compare = async (line) => (await records(`compare ${line} --method sliced`))[0];

describe.each([
  ['csv', 'arrows'],
  ['arrows', 'jsonl'],
  ['jsonl', 'csv'],
])('a reference in %s against %s', (first, second) => {
  const reference = (rows) => file(`ref.${first}`, WRITERS[first](rows));
  const current = (rows) => file(`now.${second}`, WRITERS[second](rows));
  const pair = (a, b) => `${reference(rowsOf(a))} ${current(rowsOf(b))}`;
  const times = (mean, unit) => (_, normal) => `${(mean + normal()).toFixed(3)} ${unit}`;

  it('finds a rise in numbers with a unit, which a model remembers', async () => {
    const report = await compare(pair(times(10, 'ms'), times(11, 'ms')));
    expect([report.drift, report.columns[0].distance]).toEqual([true, expect.closeTo(1, 6)]);
    expect((await run(`fit ref.${first} --window 100 -o unit.model`)).status).toBe(0);
    await expectRefusal(
      `monitor ${current(rowsOf(times(10, 's')))} --model unit.model`,
      /"a".*"s".*"ms".*--categories/,
    );
  });

  it('refuses percentages against shares', async () => {
    await expectRefusal(`compare ${pair(times(10, '%'), () => 0.125)}`, /"a".*"%".*--categories/);
  });

  it.each([
    [(i) => 3 + (i % 2), (i) => `${3 + (i % 2)}.0`, ' --categories a'],
    [(i) => i % 3 === 0, (i) => Number(i % 3 === 0), ''],
    [(i) => Number(i % 3 === 0), (i) => i % 3 === 0, ''],
  ])('takes the values of pair %# for the same', async (a, b, flags) => {
    const { drift, columns } = await compare(pair(a, b) + flags);
    expect([drift, columns[0].distance]).toEqual([false, 0]);
  });

  it('leaves out totals', async () => {
    const rows = rowsOf((i) => 'pq'[i % 2]);
    const totals = ['Total', rows.reduce((sum, [, x]) => sum + x, 0)];
    const { columns, notices } = await compare(`${reference(rows)} ${current([...rows, totals])}`);
    expect(columns.map(({ distance }) => distance)).toEqual([0, 0]);
    expect(notices.map(({ code }) => code)).toContain('totals-row');
  });

  it.each([
    [[1n, 2n, 3n].map((step) => 2n ** 60n + step)],
    [['7', '007', '1.1', '1.10']],
    [
      [3, 4],
      ['3.0', '4.0'],
    ],
  ])('tells the keys of list %# apart', async (keys, written = keys) => {
    const [a, b] = [keys, written].map((list) => (i) => list[i % list.length]);
    const all = await records(
      `monitor ${current(rowsOf(b))} --reference ${reference(rowsOf(a))} --by a --window 50 --method sliced`,
    );
    expect([...new Set(ofType(all, 'update').map(({ key }) => key))]).toEqual(keys.map(String));
    expect(all.filter(({ code }) => code === 'key-not-in-reference')).toEqual([]);
  });
});

it('does not blame an id that counts on', async () => {
  const [a, b] = [0, 150].map((start) =>
    file(
      `orders${start}.csv`,
      csv(
        'order_id,x',
        range(300).map((i) => [start + (i >> 1), (i * 7) % 11]),
      ),
    ),
  );
  const { drift, notices } = await compare(`${a} ${b}`);
  expect([drift, notices[0].message]).toEqual([false, expect.stringMatching(/"order_id" is left out/)]);
});
