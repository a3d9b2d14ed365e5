// Preloaded into a process, this prints its peak memory as it ends.
import { writeSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';
import { peakBytes } from './memory.js';

if (isMainThread) process.on('exit', () => writeSync(2, `peak ${peakBytes()}\n`));
