import type { Matrix } from '@mongeflow/base';
import { sinkhorn, sinkhornDivergence } from '@mongeflow/sinkhorn';
import { trackSinkhorn } from '@mongeflow/sinkhorn/rx';
import { gaussians, matrix, randomFor } from '../clouds.js';
import { largeSolve } from '../large.js';
import { timePeers } from '../peers.js';
import type { Suite } from '../suite.js';
import { best, versus } from '../timing.js';
import { timeUpdates } from '../updates.js';

const TOLERANCE = 1e-6;
const AGREEMENT = 1e-4;

type Pair = { x: Matrix; y: Matrix };

function clusters(rows: number, dims: number, count: number): Matrix {
  const random = randomFor(`${count} clusters`);
  const centres = matrix(count, dims, () => 2 * random.normal()).data;
  return matrix(rows, dims, (i, k) => centres[(i % count) * dims + k] + random.normal());
}

function largestCost({ x, y }: Pair): number {
  let largest = 0;
  for (let i = 0; i < x.data.length; i += x.dims) {
    for (let j = 0; j < y.data.length; j += y.dims) {
      let cost = 0;
      for (let k = 0; k < x.dims; k++) cost += (x.data[i + k] - y.data[j + k]) ** 2;
      largest = Math.max(largest, cost);
    }
  }
  return largest;
}

async function versusPot({ x, y }: Pair, share: number, target: number): Promise<string> {
  const options = { epsilon: share * largestCost({ x, y }), tolerance: TOLERANCE };
  const peers = timePeers('entropic', 'entropic', { x, y, ...options });
  return versus(await best(() => sinkhorn(x, y, options).cost), peers, { POT: target }, AGREEMENT);
}

async function warmVersusCold(dims: number): Promise<string> {
  const { warm, cold } = await timeUpdates(
    { referenceRows: 2000, dims, size: 2000, hop: 100 },
    trackSinkhorn(),
    (x, y, { epsilon }) => sinkhornDivergence(x, y, { epsilon }).distance,
  );
  return versus(warm, { cold }, { cold: 2 }, AGREEMENT);
}

/** Easy and hard are epsilons of a hundredth and a thousandth of the largest cost. */
export const entropic: Suite = async function* () {
  const pairs = {
    'clusters x 16': { x: clusters(2003, 16, 5), y: clusters(1999, 16, 8) },
    'normal x 2': gaussians(2003, 1999, 2),
  };
  for (const [name, pair] of Object.entries(pairs)) {
    yield [`easy: 2,003 against 1,999, ${name}`, await versusPot(pair, 1e-2, 2.5)];
    yield [`hard: 2,003 against 1,999, ${name}`, await versusPot(pair, 1e-3, 15)];
  }
  for (const dims of [2, 32]) {
    yield [`an update: 2,000 against 2,000 x ${dims}, hop 100`, await warmVersusCold(dims)];
  }
  yield ['20,000 against 20,000 x 2', largeSolve('sinkhorn', 20_000, 300)];
};
