import { MongeflowError, type Matrix, type Samples } from '@mongeflow/base';
import { describeValue, invalidOption, type Problem, readProblem } from '@mongeflow/base/internal';
import { uniform } from './costs/costs.js';
import { tabulate } from './costs/table.js';
import { objectiveGradient } from './gradient.js';
import { type Cloud, Ground } from './ground.js';
import { readSettings, readStart, SAMPLE_OPTIONS, type Settings, type SinkhornOptions } from './options.js';
import { requireStorable } from './plan.js';
import { requireInRange, resultOf, type SinkhornTransportResult } from './result.js';
import { solve } from './solver/solve.js';
import { solveTable } from './transport.js';

/** The result of {@link sinkhorn}. */
export interface SinkhornResult extends SinkhornTransportResult {
  /** The p-th root of `cost`. It is above 0 even for equal samples: see {@link sinkhornDivergence}. */
  readonly distance: number;
  /** If asked for, the derivative of `objective` with respect to `x`, row-major, with epsilon held fixed. */
  readonly gradient?: Float64Array;
}

function tabulateMetric({ x, y, p }: Problem, metric: (x: Float64Array, y: Float64Array) => number): Matrix {
  requireStorable(x.rows, y.rows, 'the costs of a metric function');
  const [from, to] = [x, y].map(({ data, dims, rows }) =>
    Array.from({ length: rows }, (_, i) => data.slice(i * dims, (i + 1) * dims)),
  );
  return tabulate(x.rows, y.rows, (i, j) => {
    const distance = metric(from[i], to[j]);
    if (distance === Infinity) return distance;
    if (typeof distance === 'number' && distance >= 0) return requireInRange(distance ** p, 'cost');
    throw new MongeflowError(
      'invalid-cost',
      `metric returned ${describeValue(distance)} for x row ${i} and y row ${j}; expected a number of at least 0`,
    );
  });
}

/** Both sides of `f(x, y, options)` on a ground that suits them, and the potentials to start from in its unit. */
export function readClouds(
  xSamples: Samples,
  ySamples: Samples,
  options: SinkhornOptions,
  settings: Settings,
): { ground: Ground; x: Cloud; y: Cloud; start: Float64Array | undefined } {
  const { x, y, xWeights, yWeights } = readProblem(xSamples, ySamples, options);
  const sides = [
    { samples: x, weights: xWeights },
    { samples: y, weights: yWeights },
  ];
  const ground = new Ground(settings, sides);
  const start = readStart(options, y.rows)?.map((value) => value / ground.unit);
  return { ground, x: ground.cloud(sides[0], 'x'), y: ground.cloud(sides[1], 'y'), start };
}

/**
 * Entropic transport between samples: the plan that minimises <P, C> + epsilon KL(P, a x b), where
 * C_ij = d(x_i, y_j)^p and a and b are the normalised weights (Cuturi, 2013).
 */
export function sinkhorn(x: Samples, y: Samples, options: SinkhornOptions = {}): SinkhornResult {
  const settings = readSettings(options, SAMPLE_OPTIONS, 'sinkhorn');
  const { metric } = options;
  if (typeof metric === 'function') {
    if (settings.gradient) throw invalidOption('metric', metric, 'a named metric, since gradient is true');
    const problem = readProblem(x, y, options);
    const { xWeights = uniform(problem.x.rows), yWeights = uniform(problem.y.rows) } = problem;
    const result = resultOf(solveTable(tabulateMetric(problem, metric), xWeights, yWeights, options), 1, 1);
    return { ...result, distance: result.cost ** (1 / settings.p) };
  }
  const { ground, x: from, y: to, start } = readClouds(x, y, options, settings);
  const transport = ground.between(from, to);
  const solution = solve(transport, ground.accuracy(transport), start);
  return {
    ...resultOf(solution, 1, ground.unit),
    distance: ground.distance(solution.cost),
    ...(settings.gradient && { gradient: objectiveGradient(ground, from, to, solution) }),
  };
}
