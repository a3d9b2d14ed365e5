import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { launch, linesOf, until } from './running.js';
import { file, noisy, records, run } from './support.js';

const ODD = '=1+1</script><b>"\\\u001b[2J\u009b\u007f\r\nFORGED\u202e\u200f\u2028x';
const [KEY, NUMBER, CATEGORY] = ['key', 'number', 'category'].map((name) => name + ODD);
const UNSAFE = /(?!\n)[\p{Cc}\p{Bidi_Control}\u2028\u2029]|^FORGED/mu;

function oddFile(name, shift, more = {}) {
  const rows = noisy(300, shift, (_, normal) => ({
    [KEY]: ODD,
    [NUMBER]: normal() + shift,
    [CATEGORY]: normal() > 0 ? 'a' : ODD + shift,
    ...more,
  }));
  return file(name, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
}

oddFile('a.jsonl', 0);
oddFile('b.jsonl', 3, { [`extra${ODD}`]: 1 });
const MONITOR = `b.jsonl --reference a.jsonl --by ${KEY} --window 100 --method sliced`;

test.each([
  ['compare a.jsonl b.jsonl --method sliced', 0],
  [`monitor ${MONITOR}`, 0],
  [`backtest ${MONITOR}`, 0],
  [`fit a.jsonl --by ${KEY} -o model${ODD.replace('/', '')}`, 0],
  ['compare b.jsonl a.jsonl', 2],
  [`compare a.jsonl b.jsonl --weights ${CATEGORY}`, 2],
  [`compare a.jsonl missing${ODD}`, 2],
  [`monitor ${MONITOR} --time ${CATEGORY}`, 2],
  [`demo --seed ${ODD}`, 2],
])('no control character of the input reaches the terminal: case %#', async (command, expected) => {
  for (const flag of ['', ' --json']) {
    const { stdout, stderr, status } = await run(command + flag);
    expect(status).toBe(expected);
    expect(stdout + stderr).toContain('\\u009b');
    expect(stdout + stderr).not.toMatch(UNSAFE);
  }
});

test('JSON keeps the names, a report cannot be ended by them, and a plan holds numbers only', async () => {
  const [{ columns }] = await records(
    'compare a.jsonl b.jsonl --method sliced --plan plan.csv --report odd.html',
  );
  expect(columns.map(({ name }) => name)).toContain(NUMBER);
  expect(readFileSync('odd.html', 'utf8')).not.toContain('</script><b>');
  expect(readFileSync('plan.csv', 'utf8')).toMatch(/^source,target,mass\n(\d+,\d+,[\d.e-]+\n)+$/);
});

test('metrics spell out control characters in their labels', async () => {
  const running = launch(`monitor ${MONITOR} --serve 0 --keep-serving`);
  await until(() => running.stderr.includes('until interrupted'));
  const metrics = await (await fetch(`${/http:\S+/.exec(running.stderr)[0]}/metrics`)).text();
  expect(metrics).not.toMatch(UNSAFE);
  expect(metrics).toContain(
    String.raw`column="number=1+1</script><b>\"\\\\u001b[2J\\u009b\\u007f\\u000d\nFORGED`,
  );
  for (const line of linesOf(metrics))
    expect(line).toMatch(/^(#.*|\w+(\{(\w+="([^"\\]|\\["\\n])*",?)*\})? \S+|)$/);
});
