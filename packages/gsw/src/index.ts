/**
 * Sliced Wasserstein distances along curved slices.
 * @module @mongeflow/gsw
 */
export { flow, type FlowStep } from './flow.js';
export type { FlowOptions, Loss, LossOptions, LossResult } from './flow-options.js';
export { gsw, type GswOptions, type GswResult } from './gsw.js';
export { maxGsw, type MaxGswOptions, type MaxGswResult } from './max-gsw.js';
export type {
  CircularSlicer,
  CustomSlicer,
  LinearSlicer,
  NeuralSlicer,
  PolynomialSlicer,
  Slicer,
} from './slicer.js';
export {
  type GeneralizedRadonOptions,
  generalizedRadonTransform,
  type GeneralizedSinogram,
} from './transform.js';
export type { ImageDensity, PointDensity } from './transform-density.js';
