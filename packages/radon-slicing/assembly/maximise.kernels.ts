export {
  combineColumns,
  describeColumn,
  pullByCumulant,
  spreadRows,
  sumSquares,
  weighColumns,
} from './maximise/columns';
export {
  measureGaps,
  measureSortedGaps,
  planUniform,
  planWeighted,
  sharePulls,
  sumPowers,
} from './maximise/plan';
export { multiplySingles, sumSingleSquares, weighPowers } from './maximise/single';
export { largestMagnitude } from './power-mean';
export { sortScratchBytes, sortValues, sortWithRows } from './sort';
