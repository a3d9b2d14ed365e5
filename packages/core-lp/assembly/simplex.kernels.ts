export { adoptShortlists, bindCandidates } from './candidates';
export { bindCosts } from './costs';
export { buildFirstTree } from './first-tree';
export { bindPaths } from './pivot';
export { canImprove, pivotBatch, rewindPricing } from './pricing';
export { beginSweep, bindSweep, sweepSources, transformRows } from './sweep';
export { bindTree, refreshPotentials } from './tree';
