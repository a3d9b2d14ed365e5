import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { describeWithServer, PATIENCE, Server } from '../../nats/test/server.js';
import { launch, linesOf, until } from './running.js';
import { csv, file, noisy, ofType, records, run } from './support.js';

const HEADER = 'shop,t,T,wait,grade,paid';
const KEYS = ['7', '007', String(2n ** 60n + 1n), String(2n ** 60n + 2n)];
const FLAGS = '--reference reference.csv --by shop --time t --categories grade --window 50 --method exact';

// Each key of the stream has the reference's rows, which are spelt in another way.
const values = noisy(50, 1, (row, normal) => [
  normal().toFixed(3),
  `${(9 + normal()).toFixed(2)} ms`,
  3 + (row % 2),
  row % 3 === 0,
]);
const at = (row) => new Date(Date.UTC(2026, 0, 1) + 1000 * row).toISOString();
const stream = csv(
  HEADER,
  values.flatMap(([T, wait, grade, paid], row) =>
    KEYS.map((key) => [key, at(row), T, wait, `${grade}.0`, Number(paid)]),
  ),
);
file(
  'reference.csv',
  csv(
    HEADER,
    values.map((cells, row) => [7, at(row), ...cells]),
  ),
);
file('stream.csv', stream);

function expectSameValues(all) {
  const updates = ofType(all, 'update');
  expect(updates.map(({ key }) => key).sort()).toEqual(KEYS.toSorted());
  for (const { columns, estimates } of updates) {
    expect(columns.map(({ name }) => name).sort()).toEqual(['T', 'grade', 'paid', 'wait']);
    expect(estimates.exact.distance).toBeCloseTo(0, 6);
  }
}

describe('units, labels, booleans, long keys, and T beside t', () => {
  it('are read from a file', async () => expectSameValues(await records(`monitor stream.csv ${FLAGS}`)));

  it('are read from a POST', async () => {
    const served = launch(`serve ${FLAGS} --port 0 --json`);
    const [url] = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(served.stderr));
    const post = (body) => fetch(`${url}/rows`, { method: 'POST', body });
    const refused = await post(stream.replaceAll(' ms', ' s'));
    expect([refused.status, (await refused.json()).message]).toEqual([
      400,
      expect.stringMatching(/"wait".*"s".*"ms"/),
    ]);
    expect((await post(stream)).status).toBe(200);
    served.child.kill('SIGTERM');
    await served.ended;
    expectSameValues(linesOf(served.stdout).map((line) => JSON.parse(line)));
  });

  describeWithServer('on NATS', () => {
    let server;
    beforeAll(async () => void (server = await new Server().start()), PATIENCE);
    afterAll(() => server.remove());

    it('are read from a publisher', async () => {
      const on = `--nats ${server.url} --partitions 2`;
      expect((await run(`publish stream.csv --by shop ${on} --end`)).status).toBe(0);
      expectSameValues(await records(`monitor ${FLAGS} ${on}`));
    });
  });
});
