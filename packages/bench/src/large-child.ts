// node large-child.js SOLVER ROWS: solves one problem in a process of its own, so that the peak memory is that solve's.
import { wasserstein } from '@mongeflow/core-lp';
import { sinkhorn } from '@mongeflow/sinkhorn';
import { gaussians } from './clouds.js';
import { peakBytes } from './memory.js';

const SOLVERS = { wasserstein, sinkhorn };

export type Solver = keyof typeof SOLVERS;

export interface LargeSolve {
  readonly seconds: number;
  readonly status: string;
  readonly peakBytes: number;
}

const rows = Number(process.argv[3]);
const { x, y } = gaussians(rows, rows, 2);
const start = performance.now();
const { status } = SOLVERS[process.argv[2] as Solver](x, y);
const seconds = (performance.now() - start) / 1000;
console.log(JSON.stringify({ seconds, status, peakBytes: peakBytes() } satisfies LargeSolve));
