export { backProject } from './back-project';
export { orthonormalise } from './orthonormalise';
export { gatherGaps, gatherWeights, pairUniform, pairWeighted, subtract } from './pairing';
export { meanSquaredPartGap, summariseParts } from './parts';
export { largestMagnitude, meanSquaredGap, powerMean } from './power-mean';
export { packRows, project } from './project';
export { gapsToPulls, sharePulls } from './pulls';
export { slide } from './slide';
export { sortScratchBytes, sortValues, sortWithRows } from './sort';
