import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { LargeSolve, Solver } from './large-child.js';
import { formatSeconds } from './timing.js';

/** The time and the peak memory of one solve between two clouds in the plane. */
export function largeSolve(solver: Solver, rows: number, mostMegabytes: number): string {
  const child = fileURLToPath(new URL('large-child.js', import.meta.url));
  const output = execFileSync(process.execPath, [child, solver, String(rows)], { encoding: 'utf8' });
  const { seconds, status, peakBytes }: LargeSolve = JSON.parse(output);
  if (status !== 'optimal' && status !== 'converged')
    throw new Error(`the solve ended with the status ${status}`);
  const megabytes = Math.round(peakBytes / 1e6);
  const missed = megabytes < mostMegabytes ? '' : ', missed';
  return `${formatSeconds(seconds)}, peak ${megabytes} MB (target ${mostMegabytes}${missed})`;
}
