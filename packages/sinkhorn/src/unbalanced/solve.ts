import { MongeflowError } from '@mongeflow/base';
import { accurateSum } from '@mongeflow/base/internal';
import type { Costs } from '../costs/costs.js';
import { padded } from '../kernels.js';
import { requireStorable } from '../plan.js';
import { requireInRange } from '../result.js';
import { anneal } from '../scaling/fixed-point.js';
import { scalingKernels, type ScalingSpace } from '../scaling/kernels.js';
import { LogProduct, STORED_BYTES } from '../scaling/log-product.js';
import type { Accuracy } from '../solver/solve.js';
import { damping, dualStep, logScales, type Side, sideOf, strictAnswer } from './dual.js';
import type { UnbalancedTransportResult } from './types.js';

/** At this epsilon, every finite cost leaves a trace in the kernel. */
const FLAT_EPSILON = 1e300;

/** Masses are not normalised. Costs and penalties are in the same unit, of which 1 is worth `unit`. */
export interface UnbalancedProblem {
  readonly costs: Costs;
  readonly a: Float64Array;
  readonly b: Float64Array;
  readonly penalties: readonly number[];
  readonly unit: number;
}

function openSides(space: ScalingSpace, { costs, a, b, penalties }: UnbalancedProblem): Side[] {
  return [
    { name: 'row', masses: a, others: b, lines: costs },
    { name: 'column', masses: b, others: a, lines: costs.transposed() },
  ].map(({ name, masses, others, lines }, k) => {
    const product = new LogProduct(space, lines, [masses.length, others.length], STORED_BYTES / 2);
    const reach = product.apply(others.map(Math.log), FLAT_EPSILON);
    const stranded = masses.findIndex((mass, i) => mass > 0 && reach[i] === -Infinity);
    if (stranded >= 0 && penalties[k] === Infinity) {
      throw new MongeflowError(
        'infeasible',
        `${name} ${stranded} has mass, but no finite cost to any other; expected one, since its penalty is Infinity`,
      );
    }
    return sideOf(
      masses.map((mass, i) => (reach[i] > -Infinity ? mass : 0)),
      penalties[k],
      product,
    );
  });
}

/** One side's part of the dual: sum_k mass_k penalty (1 - exp(-potential_k / penalty)). */
function dualTerm(masses: Float64Array, potentials: Float64Array, penalty: number): number {
  const worth = (value: number): number =>
    penalty === Infinity ? value : -penalty * Math.expm1(-value / penalty);
  return accurateSum(masses.map((mass, k) => mass && mass * worth(potentials[k])));
}

/** The plan, as each row's sum and the column scales by which a row shares it out. */
interface PlanSource {
  readonly costs: Costs;
  readonly rowSums: Float64Array;
  readonly logs: Float64Array;
  readonly epsilon: number;
}

/** Returns the plan's cost, and writes its rows into `dense` if that is given. */
function walkPlan({ costs, rowSums, logs, epsilon }: PlanSource, dense?: number[][]): number {
  return scalingKernels.borrow((space) => {
    const product = new LogProduct(space, costs, [rowSums.length, logs.length], 0);
    const width = padded(logs.length);
    const columnSums = space.allocate(8 * width);
    let cost = 0;
    product.visit(logs, epsilon, (i, sum, row, rowCosts) => {
      const factor = rowSums[i] / sum;
      cost += space.kernels.addRow(row, rowCosts, columnSums, width, factor);
      if (dense) space.f64(row, logs.length).forEach((entry, j) => (dense[i][j] = entry * factor));
    });
    return cost;
  });
}

function toDense(source: PlanSource): number[][] {
  const { rowSums, logs } = source;
  requireStorable(rowSums.length, logs.length, 'the dense plan');
  const dense = Array.from(rowSums, () => new Array<number>(logs.length).fill(0));
  walkPlan(source, dense);
  return dense;
}

interface Reached {
  readonly f: Float64Array;
  readonly g: Float64Array;
  readonly logs: Float64Array;
  readonly sums: Float64Array[];
  readonly error: number;
  readonly iterations: number;
}

function reach(space: ScalingSpace, problem: UnbalancedProblem, accuracy: Accuracy, usual: number): Reached {
  const { epsilon } = accuracy;
  const { a, b, penalties } = problem;
  const [x, y] = openSides(space, problem);
  const answer = (side: Side, other: Side, potentials: Float64Array): Float64Array =>
    strictAnswer(side, other, potentials, epsilon).map((value) => damping(side, epsilon) * value * epsilon);
  if (x.logTotal === -Infinity) {
    const [f, g] = [a, b].map((masses) => masses.map(() => Infinity));
    return {
      f,
      g,
      logs: y.logMasses,
      sums: [a, b].map((masses) => masses.map(() => 0)),
      error: 0,
      iterations: 0,
    };
  }
  const { last, iterations } = anneal(
    {
      start: new Float64Array(b.length),
      easy: Math.min(usual, ...penalties),
      stageTolerance: 1e-3,
      step: (point, rough) => dualStep(x, y, point, rough),
      sharpen: (point, factor) => point.map((value) => value * factor),
    },
    accuracy,
  );
  const g = answer(y, x, last.f).map((value, j) => (y.shares[j] > 0 ? last.g[j] * epsilon : value));
  const sums = last.logMarginals.map((logs) => logs.map(Math.exp));
  return {
    f: last.f.map((value) => value * epsilon),
    g,
    logs: logScales(y, last.point),
    sums,
    error: last.error,
    iterations,
  };
}

/** `usual` is the default epsilon, from which smaller ones are approached. */
export function solveUnbalanced(
  problem: UnbalancedProblem,
  accuracy: Accuracy,
  usual: number,
): { result: UnbalancedTransportResult; costInUnits: number } {
  const { costs, a, b, penalties, unit } = problem;
  const { epsilon, tolerance } = accuracy;
  const { f, g, logs, sums, error, iterations } = scalingKernels.borrow((space) =>
    reach(space, problem, accuracy, usual),
  );
  const source = { costs, rowSums: sums[0].slice(), logs, epsilon };
  const mass = requireInRange(accurateSum(sums[0]), 'mass of the plan');
  // The dual's value errs only by the square of the marginal error.
  const objective =
    dualTerm(a, f, penalties[0]) +
    dualTerm(b, g, penalties[1]) +
    epsilon * (accurateSum(a) * accurateSum(b) - mass);
  const costInUnits = walkPlan(source);
  const result: UnbalancedTransportResult = {
    cost: requireInRange(costInUnits * unit, 'cost'),
    objective: requireInRange(objective * unit, 'objective'),
    mass,
    marginals: { x: sums[0], y: sums[1] },
    plan: { toDense: () => toDense(source) },
    potentials: { f: f.map((value) => value * unit), g: g.map((value) => value * unit) },
    epsilon: epsilon * unit,
    marginalError: requireInRange(error, 'ratio of the costs to epsilon'),
    iterations,
    status: error <= tolerance ? 'converged' : 'iteration-limit',
  };
  return { result, costInUnits };
}
