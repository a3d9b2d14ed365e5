import { writeXlsxObjects } from 'hucre/xlsx';
import { expect, test } from 'vitest';
import { eventsOf, jsonLines, modelOf, rowsOf, served } from './support.js';

const model = await modelOf();

test('a workbook and UTF-16 are taken as any other body', async () => {
  const rows = rowsOf(300, 2, 100);
  const server = await served(model);
  await server.post(Buffer.from(await writeXlsxObjects(rows.slice(0, 150))));
  const { body } = await server.post(Buffer.from(`\ufeff${jsonLines(rows.slice(150))}`, 'utf16le').swap16());
  await server.close();
  expect(body.rows).toBe(300);
  expect(server.events).toEqual(await eventsOf(model, rows));
});

test('a multipart form is refused by name, with what to send', async () => {
  const form = new FormData();
  form.append('file', new Blob([jsonLines(rowsOf(3, 2))]), 'rows.jsonl');
  const encoded = new Response(form);
  const server = await served(model);
  const { status, body } = await server.post(
    Buffer.from(await encoded.arrayBuffer()),
    Object.fromEntries(encoded.headers),
  );
  await server.close();
  expect({ status, message: body.message }).toEqual({
    status: 400,
    message: expect.stringMatching(/multipart form.*--data-binary/),
  });
});
