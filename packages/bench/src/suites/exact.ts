import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { solveTransport, wasserstein } from '@mongeflow/core-lp';
import { trackWasserstein } from '@mongeflow/core-lp/rx';
import { against, windows } from '@mongeflow/pipeline';
import { lastValueFrom, map, of, toArray } from 'rxjs';
import { gaussians, rowsOf } from '../clouds.js';
import type { LargeSolve } from '../exact/child.js';
import { COST_MATRICES, type Workload, WORKLOADS } from '../exact/workloads.js';
import { timePeers } from '../peers.js';
import type { Suite } from '../suite.js';
import { best, formatSeconds, type Timing, versus } from '../timing.js';

const MOST_MEGABYTES = 200;

async function fromPoints(workload: Workload, target: number): Promise<string> {
  const { x, y, ...options } = workload;
  const peers = timePeers('exact', 'exact', { ...workload });
  return versus(await best(() => wasserstein(x, y, options).distance), peers, { POT: target });
}

/** Each update is followed by a cold solve of the same window. The first, which has nothing to repair, is left out. */
async function warmVersusCold(referenceRows: number, dims: number): Promise<string> {
  const [size, hop, updates] = [2000, 40, 20];
  const { x, y } = gaussians(referenceRows, size + hop * updates, dims);
  let start = 0;
  const lap = (value: number): Timing => {
    const seconds = (performance.now() - start) / 1000;
    start = performance.now();
    return { seconds, value };
  };
  const laps = await lastValueFrom(
    of(y).pipe(
      windows({ size, hop }),
      against(x),
      trackWasserstein(),
      map(({ distance, rows }) => [lap(distance), lap(wasserstein(x, rowsOf(y, ...rows)).distance)]),
      toArray(),
    ),
  );
  const [warm, cold] = [0, 1].map((side) => {
    const mean = (field: keyof Timing): number =>
      laps.slice(1).reduce((total, pair) => total + pair[side][field], 0) / updates;
    return { seconds: mean('seconds'), value: mean('value') };
  });
  return versus(warm, { cold }, { cold: 3 });
}

function inChild(rows: number): string {
  const child = fileURLToPath(new URL('../exact/child.js', import.meta.url));
  const output = execFileSync(process.execPath, [child, String(rows)], { encoding: 'utf8' });
  const { seconds, status, peakBytes }: LargeSolve = JSON.parse(output);
  if (status !== 'optimal') throw new Error(`the solve ended with the status ${status}`);
  const megabytes = Math.round(peakBytes / 1e6);
  const missed = megabytes < MOST_MEGABYTES ? '' : ', missed';
  return `${formatSeconds(seconds)}, peak ${megabytes} MB (target ${MOST_MEGABYTES}${missed})`;
}

export const exact: Suite = async function* () {
  for (const dims of [2, 32]) {
    yield [`4,001 against 3,907 x ${dims}`, await fromPoints(gaussians(4001, 3907, dims), 5)];
  }
  for (const [name, make] of Object.entries(WORKLOADS)) yield [name, await fromPoints(make(), 1)];

  for (const [name, make] of Object.entries(COST_MATRICES)) {
    const costs = make();
    const [a, b] = [costs.rows, costs.dims].map((count) => new Float64Array(count).fill(1 / count));
    const peers = timePeers('exact', 'given', { a, b, costs });
    yield [name, versus(await best(() => solveTransport(a, b, costs).cost), peers, { POT: 1 })];
  }

  for (const dims of [2, 32]) {
    for (const rows of [2000, 5000]) {
      const name = `an update: ${rows.toLocaleString('en')} against 2,000 x ${dims}, hop 40`;
      yield [name, await warmVersusCold(rows, dims)];
    }
  }
  yield ['20,000 against 20,000 x 2', inChild(20_000)];
};
