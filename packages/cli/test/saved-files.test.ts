import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { csv, expectRefusal, file, noisy, run } from './support.js';

const fixture = (name) =>
  file(name, readFileSync(new URL(`../../arrow-io/test/fixtures/${name}`, import.meta.url)));
const table = (seed, shift) =>
  csv(
    'x,y',
    noisy(300, seed, (_, normal) => [normal() + shift, normal()]),
  );

test('"Unicode text" from a pipe gives what UTF-8 gives', async () => {
  const command = `compare ${file('before.csv', table(1, 0))} - --method exact --fail-on-drift`;
  const expected = await run(command, table(2, 3));
  expect(expected.status).toBe(1);
  expect(await run(command, Buffer.from(`\ufeff${table(2, 3).replaceAll(',', '\t')}`, 'utf16le'))).toEqual(
    expected,
  );
});

test('--sheet chooses a sheet, and leaves the other input alone', async () => {
  const command = `compare ${file('y.csv', 'y\n2.5\n3.5\n')} ${fixture('report.xlsx')} --method exact`;
  expect((await run(`${command} --sheet 3`)).stdout).toMatch(/^y +1\.000 +-1\.000/m);
  await expectRefusal(`${command} --sheet Costs`, /no sheet "Costs".*"Sales"/);
});

test("a struct's field is named with a dot", async () => {
  const command = `compare ${fixture('structs.parquet')} ${fixture('structs.arrow')} --method exact`;
  expect((await run(`${command} --columns user.age,n`)).stdout).toMatch(/^user\.age +0 /m);
});
