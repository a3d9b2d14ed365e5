import { type Matrix, type Metric, type MetricFunction, MongeflowError } from '@mongeflow/base';
import { accurateSum, checkedDistance, groundDistance, unitRows } from '@mongeflow/base/internal';
import type { WassersteinResult } from '../compare.js';
import { requireStorableSize } from '../options.js';
import { toPlan } from '../plan.js';
import { timesPower } from '../simplex/precision.js';
import type { TableSolution } from './solve.js';
import { denseTable, type Table, valueAt } from './table.js';

type PairDistance = (i: number, j: number) => number;

function namedDistance(x: Matrix, y: Matrix, metric: Metric): PairDistance {
  if (metric === 'cosine') {
    const [from, to] = [unitRows(x, 'x'), unitRows(y, 'y')];
    return (i, j) => groundDistance('euclidean', from, i, to, j) ** 2 / 2;
  }
  return (i, j) => {
    const distance = groundDistance(metric, x, i, y, j);
    if (distance < Infinity) return distance;
    throw new MongeflowError(
      'out-of-range',
      `the distance from x row ${i} to y row ${j} overflows; expected finite distances`,
    );
  };
}

/** The ground distance of every pair. */
export function distanceTable(x: Matrix, y: Matrix, metric: Metric | MetricFunction): Table {
  requireStorableSize(x.rows, y.rows);
  const distance = typeof metric === 'function' ? checkedDistance(x, y, metric) : namedDistance(x, y, metric);
  const values = new Float64Array(x.rows * y.rows);
  for (let i = 0; i < x.rows; i++) {
    for (let j = 0; j < y.rows; j++) values[i * y.rows + j] = distance(i, j);
  }
  return denseTable(values, x.rows, y.rows);
}

/** A solution on a table of distances, in the caller's units. `flowPerMass` units of flow are one of mass. */
export function toDistanceResult(
  table: Table,
  solution: TableSolution,
  flowPerMass: number,
): WassersteinResult {
  const { flows, potentials, scale, optimal } = solution;
  const distances = flows.sources.map((source, k) => valueAt(table, source, flows.sinks[k]));
  const longest = distances.reduce((a, b) => Math.max(a, b), 0);
  const work = distances.map((d, k) => flows.masses[k] * (d === longest ? 1 : (d / longest) ** scale.order));
  const relativeCost = accurateSum(work) / flowPerMass;
  const toCostUnits = timesPower(scale.unit, scale.order);
  return {
    distance: longest * relativeCost ** (1 / scale.order),
    cost: timesPower(longest, scale.order)(relativeCost),
    plan: toPlan(flows, [table.rows, table.columns], flowPerMass),
    potentials: { f: potentials.f.map(toCostUnits), g: potentials.g.map(toCostUnits) },
    status: optimal ? 'optimal' : 'iteration-limit',
  };
}
