import { solveTransport, wasserstein } from '@mongeflow/core-lp';
import { trackWasserstein } from '@mongeflow/core-lp/rx';
import { gaussians } from '../clouds.js';
import { COST_MATRICES, type Workload, WORKLOADS } from '../exact/workloads.js';
import { largeSolve } from '../large.js';
import { timePeers } from '../peers.js';
import type { Suite } from '../suite.js';
import { best, versus } from '../timing.js';
import { timeUpdates } from '../updates.js';

async function fromPoints(workload: Workload, target: number): Promise<string> {
  const { x, y, ...options } = workload;
  const peers = timePeers('exact', 'exact', { ...workload });
  return versus(await best(() => wasserstein(x, y, options).distance), peers, { POT: target });
}

async function warmVersusCold(referenceRows: number, dims: number): Promise<string> {
  const stream = { referenceRows, dims, size: 2000, hop: 40 };
  const { warm, cold } = await timeUpdates(stream, trackWasserstein(), (x, y) => wasserstein(x, y).distance);
  return versus(warm, { cold }, { cold: 3 });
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
  yield ['20,000 against 20,000 x 2', largeSolve('wasserstein', 20_000, 200)];
};
