// For the other mongeflow packages of the same version. Not a public interface.
export { columnFinder, listNames, unknownColumn } from './column-names.js';
export { type DistinctRows, distinctRows, spreadOverRows } from './distinct-rows.js';
export { describeValue } from './errors.js';
export type { Estimator, WindowChange } from './estimator.js';
export { isFrame, unitsAgree } from './frame.js';
export { concatFrames, LabelCodes, sliceFrame } from './frame-rows.js';
export { Gate, withinGate } from './gate.js';
export {
  bitOf,
  isBoolean,
  labelNumbers,
  labelOfNumber,
  mayBeNumbers,
  numberLabeller,
  plainLabel,
  respell,
  type Speller,
  spellerFor,
} from './labels.js';
export { changeBetween, isMarked, markWindow } from './lineage.js';
export { accurateSum, type Masses, readBalancedMasses, readCostMatrix, readMasses } from './masses.js';
export { copyMatrix, rowOf, selectRows } from './matrix-rows.js';
export { asDoubles } from './numbers.js';
export {
  DISTANCE_OPTIONS,
  invalidOption,
  readBoolean,
  readChoice,
  readCount,
  readOrder,
  readPositive,
  readSeed,
  requireKnownOptions,
} from './options.js';
export { placeOf } from './place.js';
export { type Problem, readProblem } from './problem.js';
export { Random } from './random.js';
export { isList, readSamples, readShape, requireFinite, requireRows, requireSameDims } from './samples.js';
export { isSparseCosts, readIndices, readSparseCosts } from './sparse-costs.js';
export { type Length, readSpan } from './span.js';
export { addScaled, countBelow, dot } from './vectors.js';
export { readWeights } from './weights.js';
export { KernelModule, Workspace } from './workspace.js';
export { checkedDistance, groundDistance, type Norm, readGround, readMetric, unitRows } from './ground.js';
export { printable, printableLines } from './printable.js';
