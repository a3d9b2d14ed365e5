// node child.js PATH: reads one file in a process of its own, so that the peak memory is that reading's.
import { readFileSync } from 'node:fs';
import type { Timing } from '../timing.js';
import { readToSamples } from './read.js';

export interface Reading extends Timing {
  readonly peakBytes: number;
}

/** On Linux, maxRSS starts from that of the parent process. */
function peakKibibytes(): number {
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1]);
}

const start = performance.now();
const value = await readToSamples(process.argv[2]);
const seconds = (performance.now() - start) / 1000;
console.log(JSON.stringify({ seconds, value, peakBytes: 1024 * peakKibibytes() } satisfies Reading));
