export {
  combineColumns,
  describeColumn,
  pullByCumulant,
  spreadRows,
  sumSquares,
  weighColumns,
} from './maximise/columns';
export { measureGaps, planUniform, planWeighted, sharePulls, sumPowers } from './maximise/plan';
export { largestMagnitude } from './power-mean';
export { sortScratchBytes, sortWithRows } from './sort';
