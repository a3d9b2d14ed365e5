import { expect, test } from 'vitest';
import { csv, file, noisy, run } from './support.js';

const table = (seed, shift) =>
  csv(
    't,T,x',
    noisy(300, seed, (row, normal) => [new Date(row * 1e5).toISOString(), normal() + shift, normal()]),
  );
const [before, after] = [file('before.csv', table(1, 0)), file('after.csv', table(2, 3))];

test.each([
  `monitor ${after} --reference ${before} --time t --window 100`,
  `compare ${before} ${after} --exclude t`,
])('the column T is judged beside the column t: %s', async (command) => {
  expect((await run(`${command} --method exact --fail-on-drift`)).status).toBe(1);
});
