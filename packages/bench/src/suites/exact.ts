import { wasserstein } from '@mongeflow/core-lp';
import { gaussians } from '../clouds.js';
import { timePeers } from '../peers.js';
import type { Suite } from '../suite.js';
import { best, versus } from '../timing.js';

export const exact: Suite = async function* () {
  for (const dims of [2, 32]) {
    const { x, y } = gaussians(4001, 3907, dims);
    const peers = timePeers('exact', 'exact', { x, y });
    yield [
      `4,001 against 3,907 x ${dims}`,
      versus(await best(() => wasserstein(x, y).distance), peers, { POT: 5 }),
    ];
  }
};
