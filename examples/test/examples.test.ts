import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';

const linesOf = (name) =>
  execFileSync(process.execPath, [fileURLToPath(new URL(`../dist/${name}.js`, import.meta.url))], {
    encoding: 'utf8',
  })
    .trimEnd()
    .split('\n');

it('shows evening flights far from the morning by all three estimates', () => {
  const updates = linesOf('flights').filter((line) => /^\d\d:\d\d-/.test(line));
  const distances = (hour) =>
    updates
      .find((line) => line.startsWith(hour))
      .split(/ +/)
      .slice(1, 4)
      .map(Number);
  expect(updates).toHaveLength(99);
  distances('21:').forEach((distance, k) => expect(distance).toBeGreaterThan(2 * distances('07:')[k]));
});

it('runs the smallest pipeline, whose first window is its reference', () => {
  const lines = linesOf('pipeline');
  expect(lines).toHaveLength(41);
  expect(lines[0]).toBe('[ 0, 1000 ] 0');
});
