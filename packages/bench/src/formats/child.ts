// node child.js PATH: reads one file in a process of its own, so that the peak memory is that reading's.
import { peakBytes } from '../memory.js';
import type { Timing } from '../timing.js';
import { readToSamples } from './read.js';

export interface Reading extends Timing {
  readonly peakBytes: number;
}

const start = performance.now();
const value = await readToSamples(process.argv[2]);
const seconds = (performance.now() - start) / 1000;
console.log(JSON.stringify({ seconds, value, peakBytes: peakBytes() } satisfies Reading));
