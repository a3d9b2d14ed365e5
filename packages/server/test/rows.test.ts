import { brotliCompressSync, gzipSync } from 'node:zlib';
import { MongeflowError } from '@mongeflow/base';
import { makeData, Null, RecordBatch, Table, tableFromJSON, tableToIPC } from 'apache-arrow';
import { map } from 'rxjs';
import { expect, test } from 'vitest';
import { serveMonitor } from '../src/index.js';
import { call, eventsOf, jsonLines, modelOf, rowsOf, served, until } from './support.js';

const plain = await modelOf();
const keyed = await modelOf({ by: 'site', time: 'at', window: '100s' });
const stream = rowsOf(600, 2, 300);
const arrow = (rows) => tableToIPC(tableFromJSON(rows));
const withTimes = (rows) => rows.map((row) => ({ ...row, at: new Date(row.at) }));

test.each([plain, keyed])('bodies of any size and format give the events of one file (%#)', async (model) => {
  const rows = stream.map((row, i) => (i % 40 < 3 ? { ...row, x: null, kind: '7' } : row));
  const formats = [
    jsonLines,
    (part) => jsonLines(part.map((row) => Object.fromEntries(Object.entries(row).reverse()))),
    (part) => JSON.stringify(part),
    (part) => `x,y,kind,site,at\n${part.map((row) => `${Object.values(row)}\n`).join('')}`,
    (part) => arrow(withTimes(part.map((row) => ({ ...row, x: row.x ?? NaN })))),
    (part) => gzipSync(jsonLines(part)),
  ];
  const server = await served(model);
  for (let start = 0, turn = 0; start < rows.length; turn++) {
    const part = rows.slice(start, (start += [1, 2, 30, 6, 1][turn % 5]));
    const { status, body } = await server.post(formats[turn % formats.length](part));
    expect({ status, body }).toMatchObject({ status: 200, body: { accepted: part.length, rows: start } });
  }
  await server.close();
  expect(server.events).toEqual(await eventsOf(model, rows));
  expect(server.events.some(({ state }) => state === 'open')).toBe(true);
});

test('a bad request is refused whole, and changes nothing', async () => {
  const server = await served(keyed);
  const spoilt = (change) => jsonLines([...stream.slice(0, 250), { ...stream[0], ...change }]);
  const bad = [
    [spoilt({ x: 'high' }), /"high" in column "x"/],
    [spoilt({ x: [1, 2] }), /column "x"/],
    [spoilt({ x: -1e308 }), /"x" .* at row 250.*overflow/],
    [spoilt({ site: [1, 2] }), /column "site"/],
    [spoilt({ at: 'noon' }), /"noon" in column "at"/],
    [`${spoilt({})}{"x":`, /line 252/],
    [jsonLines([{ ...stream[0], y: undefined }]), /"y"/],
    [arrow(withTimes([{ ...stream[0], x: 'high' }])), /"x" .* categories; expected numbers/],
    [arrow(withTimes([{ ...stream[0], at: 8.64e15 }])), /years 0 to 9999/],
    [arrow(withTimes([{ ...stream[0], site: 'k'.repeat(1001) }])), /at most 1000 characters/],
    [spoilt({ site: 'k'.repeat(1001) }), /at most 1000 characters/],
    [arrow(withTimes(stream)).slice(0, -100), /cut short/],
    ['', /empty/],
  ];
  for (const [turn, [body, message]] of bad.entries()) {
    expect(await server.post(body)).toMatchObject({
      status: 400,
      body: { message: expect.stringMatching(message) },
    });
    await server.post(jsonLines(stream.slice(49 * turn, 49 * (turn + 1))));
  }
  await server.close();
  expect(server.events).toEqual(await eventsOf(keyed, stream));
});

test('no accepted value can block a moving reference', async () => {
  const server = await served(await modelOf({ rolling: 100 }));
  const statuses = [];
  for (const size of [1e-300, 1e-190, 1e49, 1]) {
    const rows = stream.slice(0, 210).map((row) => ({ ...row, x: size * row.x }));
    statuses.push((await server.post(jsonLines(rows))).status);
  }
  expect(statuses).toEqual([400, 200, 200, 200]);
});

test('a request that fails halfway through the monitor is undone', async () => {
  let isBroken = false;
  const first = map(({ rows, samples }) => {
    if (isBroken && rows[0] === 300) throw new Error('broken');
    return { distance: samples.data[0] };
  });
  const server = await served(plain, { estimates: { first } });
  await server.post(jsonLines(stream.slice(0, 120)));
  isBroken = true;
  expect((await server.post(jsonLines(rowsOf(400, 9, 0)))).status).toBe(500);
  isBroken = false;
  expect((await server.post(jsonLines(stream.slice(120)))).body).toEqual({ accepted: 480, rows: 600 });
  await server.close();
  expect(server.events).toEqual(await eventsOf(plain, stream, { estimates: { first } }));
});

test('a solver that refuses rows accepted earlier does not block the stream', async () => {
  const picky = map(({ rows }) => {
    if (rows[0] === 50) throw new MongeflowError('out-of-range', 'too far apart');
    return { distance: 1 };
  });
  const server = await served(plain, { estimates: { picky } });
  const rows = rowsOf(4000, 3);
  for (let start = 0; start < rows.length; start += 80)
    expect((await server.post(jsonLines(rows.slice(start, start + 80)))).status).toBe(200);
  const updates = server.events.filter(({ type }) => type === 'update');
  const expected = (await eventsOf(plain, rows)).filter(({ type }) => type === 'update');
  expect(updates.map(({ score }) => score)).toEqual(expected.map(({ score }) => score));
  expect([updates[1].estimates, updates.at(-1).estimates]).toEqual([{}, { picky: { distance: 1 } }]);
  expect(server.events).toContainEqual(expect.objectContaining({ code: 'estimates-failed' }));
});

test('the body limit holds however the rows are packed', async () => {
  const server = await served(plain, { maxBodyBytes: 5000 });
  const large = jsonLines(Array(2000).fill(stream[0]));
  const nulls = makeData({ type: new Null(), length: 1e8 });
  const answers = [
    await server.post(large),
    await server.post([large.slice(0, 4000), large.slice(4000)]),
    await server.post(gzipSync(large)),
    await server.post(gzipSync(large), { 'content-encoding': 'gzip' }),
    await server.post(brotliCompressSync(large), { 'content-encoding': 'br' }),
    await server.post(tableToIPC(new Table(new RecordBatch({ x: nulls, y: nulls, kind: nulls })))),
  ];
  expect(answers.map(({ status, body }) => `${status} ${body.code}`)).toEqual(Array(6).fill('413 too-large'));
  const small = jsonLines(stream.slice(0, 3));
  expect((await server.post(small, { 'content-encoding': 'gzip' })).status).toBe(400);
  expect((await server.post(small, { 'content-encoding': 'lzma' })).status).toBe(415);
  expect((await server.post(gzipSync(small), { 'content-encoding': 'gzip' })).body.rows).toBe(3);
  expect((await server.post([small.slice(0, 9), small.slice(9)])).body.rows).toBe(6);
});

test.each([
  [{ maxRequests: 3 }, 3],
  [{ maxBodyBytes: 6000 }, 4],
])('overload gets 429, and closing finishes what waits (%o)', async (limits, room) => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const server = await served(plain, { ...limits, onEvent: () => held });
  const body = jsonLines(stream.slice(0, 50)).padEnd(5500);
  const waiting = Array.from({ length: room }, () => server.post(body));
  await until(async () => expect((await call(`${server.url}/metrics`)).body).toContain(`waiting ${room}\n`));
  expect(await server.post(body)).toMatchObject({ status: 429, headers: { 'retry-after': '1' } });
  const closed = server.close();
  expect((await call(`${server.url}/healthz`)).status).toBe(503);
  release();
  expect((await Promise.all(waiting)).map(({ status }) => status)).toEqual(Array(room).fill(200));
  await closed;
});

test('what was answered is saved, and a resumed server goes on from it', async () => {
  let saved;
  const onCheckpoint = async (checkpoint) =>
    (saved = await new Promise((done) => setImmediate(done, checkpoint)));
  const before = await served(keyed, { onCheckpoint });
  await before.post(jsonLines(stream.slice(0, 430)));
  expect(saved.rows).toBe(430);
  await before.close();
  const after = await served(keyed, { resume: saved.state });
  expect((await call(`${after.url}/metrics`)).body).toContain('mongeflow_incident_open{key="1"} 1\n');
  expect((await after.post(jsonLines(stream), {}, '?at=0')).body).toMatchObject({
    code: 'wrong-position',
    rows: 430,
  });
  expect((await after.post(jsonLines(stream.slice(430)), {}, '?at=430')).status).toBe(200);
  await after.close();
  expect([...before.events, ...after.events]).toEqual(await eventsOf(keyed, stream));
  await expect(serveMonitor(plain, { resume: saved.state })).rejects.toMatchObject({
    code: 'other-settings',
  });
});

test('rows that cannot be saved are not accepted, and the server stops', async () => {
  const server = await served(plain, { onCheckpoint: () => Promise.reject(new Error('the disk is full')) });
  const stopped = expect(server.closed).rejects.toThrow('the disk is full');
  expect((await server.post(jsonLines(stream))).status).toBe(503);
  await stopped;
});

test('a line that is no table is refused, and the content type is never a reason', async () => {
  const server = await served(await modelOf());
  for (const body of ['hello', 'x=1&y=2&kind=a']) expect((await server.post(body)).status).toBe(400);
  expect((await server.post('x,y,kind\n')).body).toEqual({ accepted: 0, rows: 0 });
  for (const type of ['jsonl', ''])
    expect((await server.post(jsonLines(rowsOf(2, 1)), { 'content-type': type })).body.accepted).toBe(2);
});
