import { expect, it, onTestFinished } from 'vitest';
import { describeInBrowser, shows, visit } from '../../dashboard/test/browser.js';
import { stream, update } from '../../dashboard/test/records.js';
import { livePage } from '@mongeflow/dashboard';
import { serveEvents } from '../src/index.js';
import { call, jsonLines, mock, modelOf, rowsOf, served } from './support.js';

async function started(options = {}) {
  const server = await serveEvents(options);
  onTestFinished(() => server.close());
  return server;
}

it('serves the page at /', async () => {
  const { headers, body } = await call((await started()).url);
  expect([headers['content-type'], body]).toEqual(['text/html; charset=utf-8', livePage()]);
});

describeInBrowser('the live page', () => {
  it('goes from waiting to calm to drift as rows are posted', async () => {
    const { url, post } = await served(await modelOf(), { profile: true });
    const page = await visit(`${url}/`);
    await shows(page, 'body > :not(script)', /Live[^]*Waiting for the first window/);
    await post(jsonLines(rowsOf(50, 2)));
    await shows(page, 'h1', 'No drift');
    await page.getByRole('slider').press('Home');
    await post(jsonLines(rowsOf(200, 3, 0)));
    await shows(page, 'title', /^Drift since row/);
    await shows(page, '.verdict', 'Rows 0–50');
    await page.getByRole('button', { name: 'Latest' }).click();
    await shows(page, '.window', /Rows 200–250.*the mean of "x".*separating direction/);
  });

  it('passes its token on, and shows nothing twice after a restart', async () => {
    const token = 'a+b/c=&d';
    const records = [...stream(12, [4, 8])];
    const first = await started({ token });
    records.slice(0, 8).forEach(first.publish);
    const page = await visit(`${first.url}/?${new URLSearchParams({ token })}`);
    await shows(page, '.banner', /Drift since row 400.*Windows7Flagged3Incidents1/);
    await first.close();
    await shows(page, 'main', /Not connected.*Last known: Drift/);

    const second = await started({ token, port: Number(new URL(first.url).port) });
    records.slice(3).forEach(second.publish);
    await shows(page, '.banner', /✓No drift.*Windows12Flagged4Incidents1/);
    second.publish({ type: 'summary', rows: 1200, updates: 12, incidents: 1, leftover: 0 });
    await shows(page, 'header', 'Input ended');
  });

  it('outlasts error statuses and unreadable events, and resumes from its last whole event', async () => {
    const message = (k: number) => `id: run-${k + 1}\ndata: ${JSON.stringify(update(k))}\n\n`;
    const resumedFrom = new Set();
    let status = 200;
    const url = await mock((request, response) => {
      if (request.url === '/') return void response.setHeader('content-type', 'text/html').end(livePage());
      const lastId = request.headers['last-event-id'];
      resumedFrom.add(lastId);
      response.writeHead(status, { 'content-type': 'text/event-stream' });
      if (status !== 200) return void response.end();
      if (lastId) return void response.write(message(1));
      response.end(`data: {broken\n\n${message(0)}${message(1).slice(0, 40)}`);
      status = 502;
    });
    const page = await visit(`${url}/`);
    await shows(page, '[role=alert]', 'status 502');
    status = 401;
    await shows(page, '[role=alert]', 'refused the token');
    status = 200;
    await shows(page, 'main', /^✓No drift.*Windows2.*could not be read/);
    expect([...resumedFrom]).toEqual([undefined, 'run-1']);
  });
});
