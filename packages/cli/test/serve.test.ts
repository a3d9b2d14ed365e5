import { once } from 'node:events';
import { createServer } from 'node:http';
import { Server } from 'node:net';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { csv, expectRefusal, file, noisy, records, run, start } from './support.js';

const rowsOf = (count, seed, from = Infinity) =>
  noisy(count, seed, (row, normal) => ({
    x: normal() + (row >= from ? 4 : 0),
    y: Math.round(5 * normal()),
    shop: 1 + (row % 2),
    t: 1_700_000_000 + row,
  }));
const asCsv = (rows) => csv('x,y,shop,t', rows.map(Object.values));
const asLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const parsed = (lines) => (lines.match(/\{.*/g) ?? []).map((line) => JSON.parse(line));
function withoutProfiles(events) {
  for (const { type, profile } of events) expect(profile !== undefined).toBe(type === 'update');
  return events.map((event) => ({ ...event, profile: undefined }));
}
const until = (check) => vi.waitFor(check, { timeout: 50_000, interval: 10 });

const stream = rowsOf(900, 2, 500);
file('live.csv', asCsv(stream));
file('reference.csv', asCsv(rowsOf(400, 1)));
const FLAGS =
  '--reference reference.csv --by shop --time t --time-unit s --window 100s --hop 50s --method exact,sliced';
const expected = await records(`monitor live.csv ${FLAGS}`);
const incidents = expected.filter(({ type }) => type === 'incident');

async function started(commandLine) {
  const child = start(commandLine);
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output)) child[name].on('data', (chunk) => (output[name] += chunk));
  const closed = once(child, 'close').then(([status, signal]) => status ?? signal);
  await until(() => expect(output.stderr).toMatch(/listening on http:\/\/127\.0\.0\.1:\d+\n/));
  const [url] = /http:\S+/.exec(output.stderr);
  const post = (rows, headers?) => fetch(`${url}/rows`, { method: 'POST', body: asLines(rows), headers });
  return { child, output, url, post, stop: (signal) => (child.kill(signal), closed) };
}

async function receiver() {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push(await json(request));
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { received, port: server.address().port, url: `http://127.0.0.1:${server.address().port}/hook` };
}

test("serve gives monitor's records on every outlet", async () => {
  const hook = await receiver();
  vi.stubEnv('MONGEFLOW_TOKEN', 'key');
  const server = await started(`serve ${FLAGS} --port 0 --json --threads 1 --webhook ${hook.url}`);
  vi.unstubAllEnvs();
  const events = await fetch(`${server.url}/events?token=key`);
  const authorized = { authorization: 'Bearer key' };
  expect((await server.post(stream)).status).toBe(401);
  expect((await server.post([...stream, { ...stream[0], x: 1e300 }], authorized)).status).toBe(400);
  for (let row = 0; row < stream.length; row += 70)
    await server.post(stream.slice(row, row + 70), authorized);
  expect(await server.stop('SIGTERM')).toBe(0);
  expect(parsed(server.output.stdout)).toEqual(expected);
  expect(withoutProfiles(parsed(await events.text()))).toEqual(expected);
  expect(incidents.length).toBeGreaterThan(0);
  expect(hook.received).toEqual(incidents);
});

test("serve --state takes over from monitor's, and keeps what it accepted through SIGKILL", async () => {
  file('first.csv', asCsv(stream.slice(0, 230)));
  await records(`monitor first.csv ${FLAGS} --state kept`);
  const command = `serve ${FLAGS} --port 0 --json --state kept`;
  const killed = await started(command);
  expect(await (await killed.post(stream.slice(230, 610))).json()).toEqual({ accepted: 380, rows: 610 });
  await killed.stop('SIGKILL');
  const resumed = await started(command);
  expect(await (await resumed.post(stream.slice(610))).json()).toEqual({ accepted: 290, rows: 900 });
  expect(await resumed.stop('SIGINT')).toBe(0);
  const closes = ({ time }, row) => Date.parse(time?.[1]) <= 1000 * stream[row].t;
  const between = expected.filter((record) => closes(record, 899) && !closes(record, 229));
  const got = parsed(killed.output.stdout + resumed.output.stdout);
  expect(got.filter(({ type }) => type !== 'notice')).toEqual(between);
  await expectRefusal(`${command} --seed 5`, /--seed is 5/);
});

test('monitor --serve serves while it reads, and ends with its input unless told to stay', async () => {
  const piped = await started(`monitor ${FLAGS} --serve 0 --keep-serving`);
  const events = await fetch(`${piped.url}/events`);
  piped.child.stdin.end(asCsv(stream));
  await until(() => expect(piped.output.stderr).toMatch(/until interrupted/));
  expect(await (await fetch(`${piped.url}/metrics`)).text()).toContain('mongeflow_incident_open{key="1"} 1');
  expect((await piped.post(stream)).status).toBe(404);
  expect(await piped.stop('SIGINT')).toBe(0);
  expect(withoutProfiles(parsed(await events.text()))).toEqual(expected);

  const [one, other] = [await receiver(), await receiver()];
  expect((await run(`monitor live.csv ${FLAGS} --serve 0 --webhook ${one.url}`)).status).toBe(0);
  expect(await records(`monitor live.csv ${FLAGS} --webhook ${other.url}`)).toEqual(expected);
  expect([one.received, other.received]).toEqual([incidents, incidents]);
});

test('bad settings are refused with one message', async () => {
  const { port } = await receiver();
  await expectRefusal(`serve ${FLAGS} --port ${port}`, /already in use/);
  await expectRefusal(`monitor live.csv ${FLAGS} --serve ${port}`, /already in use/);

  const listen = vi.spyOn(Server.prototype, 'listen').mockImplementation(() => {
    throw new Error('nothing may be bound here');
  });
  onTestFinished(() => listen.mockRestore());
  await expectRefusal(`serve ${FLAGS} --host 0.0.0.0`, /expected --token or MONGEFLOW_TOKEN/);
  await expectRefusal(`monitor live.csv ${FLAGS} --serve 0 --host ::`, /--token/);
  await expectRefusal(`monitor live.csv ${FLAGS} --keep-serving`, /needs --serve/);
  await expectRefusal(`serve ${FLAGS} --webhook secret`, /^(?!.*secret).*no valid URL/);
  await expectRefusal(`serve ${FLAGS} --max-body 2GiB`, /up to 1GiB/);
  await expectRefusal('serve --rolling 500', /expected --reference/);
  expect(listen).not.toHaveBeenCalled();
});
