import loadHighs from 'highs';
import { expect, it } from 'vitest';
import { solveTransport, toLinearProgram, toLpFormat } from '../src/index.js';
import { randomCosts, refusal } from './given-costs.js';

const highs = await loadHighs();

it('lays out the standard form, without forbidden pairings', () => {
  const { c, A, b } = toLinearProgram(
    [1, 2],
    [2, 1],
    [
      [5, Infinity],
      [-1, 0],
    ],
  );
  expect([...c]).toEqual([5, -1, 0]);
  expect([...b]).toEqual([1, 2, 2, 1]);
  expect(A.shape).toEqual([4, 3]);
  expect([A.columnStarts, A.rowIndices, A.values].map((list) => list.join(''))).toEqual([
    '0246',
    '021213',
    '111111',
  ]);
});

it.each(['primal', 'dual'])('exports a %s for which HiGHS finds the same cost', (form) => {
  for (let seed = 0; seed < 30; seed++) {
    const { a, b, costs } = randomCosts(seed, 15, [Infinity]);
    const { Status, ObjectiveValue } = highs.solve(toLpFormat(toLinearProgram(a, b, costs), { form }));
    const { cost } = solveTransport(a, b, costs);
    expect(Status).toBe('Optimal');
    expect(Math.abs(ObjectiveValue - cost)).toBeLessThan(1e-6 * (1 + Math.abs(cost)));
  }
});

it('names the entries of the plan', () => {
  const { Columns } = highs.solve(
    toLpFormat(
      toLinearProgram(
        [20, 50],
        [10, 40, 20],
        [
          [10, 5, 30],
          [20, 5, 5],
        ],
      ),
    ),
  );
  expect([Columns.p_0_1.Primal, Columns.p_1_1.Primal, Columns.p_1_2.Primal]).toEqual([10, 30, 20]);
});

it('exports an infeasible problem as one', () => {
  expect(highs.solve(toLpFormat(toLinearProgram([1, 1], [2], [1, Infinity]))).Status).toBe('Infeasible');
  expect(() => toLinearProgram([1], [1], [Infinity])).toThrow(refusal('infeasible', /every pairing/));
});
