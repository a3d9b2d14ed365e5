// node child.js ROWS: solves one problem in a process of its own, so that the peak memory is that solve's.
import { wasserstein } from '@mongeflow/core-lp';
import { gaussians } from '../clouds.js';
import { peakBytes } from '../memory.js';

export interface LargeSolve {
  readonly seconds: number;
  readonly status: string;
  readonly peakBytes: number;
}

const rows = Number(process.argv[2]);
const { x, y } = gaussians(rows, rows, 2);
const start = performance.now();
const { status } = wasserstein(x, y);
const seconds = (performance.now() - start) / 1000;
console.log(JSON.stringify({ seconds, status, peakBytes: peakBytes() } satisfies LargeSolve));
