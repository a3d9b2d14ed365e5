import { expect, test } from 'vitest';
import { call, jsonLines, modelOf, rowsOf, served } from './support.js';

const rows = rowsOf(1200, 2, 900);
const dated = (some, at) => some.map((row) => ({ ...row, at }));
const metricsOf = async (server) => (await call(`${server.url}/metrics`)).body;

test('rows that are left out are counted in the answer and the metrics, and blind no later run', async () => {
  const model = await modelOf({ time: 'at', window: '100s' });
  let resume;
  const onCheckpoint = ({ state }) => void (resume = state);
  const first = await served(model, { onCheckpoint });
  const post = async (server, some) => (await server.post(jsonLines(some))).body;
  expect(await post(first, rows.slice(0, 400))).toEqual({ accepted: 400, rows: 400 });
  expect(await post(first, rows.slice(0, 3))).toMatchObject({
    leftOut: { late: 3 },
    notices: [{ code: 'late-rows' }],
  });
  expect(await post(first, dated(rows.slice(400, 700), '2099-01-01T00:00:00Z'))).toMatchObject({
    accepted: 300,
    leftOut: { untimed: 300 },
    notices: [{ code: 'time-jump', message: expect.stringContaining('row 403 is at 2099') }],
  });
  await first.close();

  const second = await served(model, { onCheckpoint, resume });
  expect(await metricsOf(second)).toMatch(/rows_left_out{reason="late"} 3\n.*{reason="untimed"} 300\n/);
  expect((await post(second, rows.slice(700))).leftOut).toBeUndefined();
  expect(second.events.filter(({ state }) => state === 'open')).toHaveLength(1);
  expect(second.totals()).toMatchObject({ rows: 1203, leftover: 303, incidents: 1 });
});

test('so are the rows of keys past the limit, but not those of a refused request', async () => {
  const server = await served(await modelOf({ by: 'site', maxKeys: 1 }));
  const some = rows.slice(0, 100);
  const others = some.filter(({ site }) => site !== some[0].site).length;
  expect((await server.post(jsonLines([...some, { ...some[0], x: 'high' }]))).status).toBe(400);
  expect((await server.post(jsonLines(some))).body.leftOut).toEqual({ overMaxKeys: others });
  expect(await metricsOf(server)).toContain(`rows_left_out{reason="overMaxKeys"} ${others}\n`);
});

test('the totals are no all-clear while rows wait for their window', async () => {
  const server = await served(await modelOf());
  await server.post(jsonLines(rows.slice(0, 100)));
  expect(server.totals().incomplete).toBeUndefined();
  await server.post(jsonLines(rows.slice(100, 110)));
  expect(server.totals().incomplete).toBe(true);
});
