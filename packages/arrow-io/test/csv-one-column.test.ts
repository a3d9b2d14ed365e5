import { expect, it } from 'vitest';
import { readFrame } from '../src/index.js';
import { utf8, valuesOf } from './helpers.js';

const read = async (lines, options = {}) => valuesOf(await readFrame(utf8(`${lines.join('\n')}\n`), options));
const amounts = Array.from({ length: 30 }, (_, i) => 500 + i);

it.each(['v', 'Response time', 'size (net)', 'size on disk'])(
  'reads amounts under %j as one column',
  async (name) => {
    expect(await read([name, ...amounts.map((n) => `${n} MB`)])).toEqual({ [name]: amounts });
    const halves = amounts.map((n) => n + 0.5);
    expect(await read([name, ...halves.map((n) => `${n} furlongs`)])).toEqual({ [name]: halves });
    expect(await read([name, ...amounts.map((n) => `${n},5 furlongs`)])).toEqual({ [name]: halves });
    expect(Object.keys(await read([name, ...halves.map((n) => `kr ${n}`)]))).toEqual([name]);
  },
);

it.each([
  [['score label', '1.5 cat', '2.5 cat'], { score: [1.5, 2.5], label: ['cat', 'cat'] }],
  [['Name score', 'ann 1', 'bo 2'], { Name: ['ann', 'bo'], score: [1, 2] }],
])('reads %j as two columns', async (lines, values) => expect(await read(lines)).toEqual(values));

it('skips a header that repeats', async () => {
  expect(await read(['x1', 1, 2, 'x1', 3])).toEqual({ x1: [1, 2, 3] });
  const like = [{ name: 'colour', kind: 'category', labels: ['red', 'blue'] }];
  expect(await read(['colour', 'red', 'colour', 'blue'], { like })).toEqual({ colour: ['red', 'blue'] });
});

it('keeps the labels that equal a first one, which was taken for a header', async () => {
  expect(await read(['red', 'blue', 'red'])).toEqual({ red: ['blue', 'red'] });
});
