export { adoptShortlists, bindCandidates } from './candidates';
export { bindCosts } from './costs';
export { buildFirstTree, raisePenalty, removeStandIns } from './first-tree';
export { bindPaths } from './pivot';
export { canImprove, pivotBatch, rewindPricing } from './pricing';
export { beginSweep, bindSweep, sweepSources } from './sweep';
export { bindScreen } from './screen';
export { transformRows } from './transform';
export { bindTree, refreshPotentials } from './tree';
