import { type DistanceOptions, type Matrix, MongeflowError, type Samples } from '@mongeflow/base';
import {
  DISTANCE_OPTIONS,
  invalidOption,
  isList,
  readCount,
  readOrder,
  readSamples,
  readSeed,
  readWeights,
} from '@mongeflow/base/internal';
import { MOST_SLICES, requireFewDirections } from './engine/limits.js';
import { randomDirections } from './random-directions.js';

const DEFAULT_SLICES = 128;
/** Wide enough for unit vectors that were stored as 32-bit floats, or typed with six decimals. */
const UNIT_TOLERANCE = 1e-5;

/** Options of the distances that average over slices. */
export interface SlicedOptions extends DistanceOptions {
  /** How many random directions to draw. Default 128. */
  readonly slices?: number;
  /** Directions to use in place of random ones: one unit vector a row. */
  readonly directions?: Samples;
}

export const SLICED_OPTIONS: readonly string[] = [...DISTANCE_OPTIONS, 'slices', 'directions'];

/** The options that can be checked without the samples. */
export interface SliceSettings {
  readonly p: number;
  readonly seed: number;
  readonly slices: number;
  /** A copy of the directions that were given, if any. */
  readonly given: Matrix | undefined;
}

function readDirections(samples: Samples): Matrix {
  const { data, dims, rows } = readSamples(samples, 'directions');
  requireFewDirections(rows, dims);
  for (let row = 0; row < rows; row++) {
    let squares = 0;
    for (let k = row * dims; k < (row + 1) * dims; k++) squares += data[k] * data[k];
    if (Math.abs(Math.sqrt(squares) - 1) > UNIT_TOLERANCE) {
      throw new MongeflowError(
        'invalid-option',
        `directions row ${row} has length ${Math.sqrt(squares)}; expected one unit vector a row, so divide each by its length`,
      );
    }
  }
  return { data: data.slice(), dims, rows };
}

export function readSliceSettings({ p, seed, slices, directions }: SlicedOptions): SliceSettings {
  const given = directions === undefined ? undefined : readDirections(directions);
  if (given && slices !== undefined && slices !== given.rows) {
    throw invalidOption('slices', slices, `${given.rows}, the number of directions given, or no value`);
  }
  return {
    p: readOrder(p),
    seed: readSeed(seed),
    slices:
      given?.rows ?? (slices === undefined ? DEFAULT_SLICES : readCount(slices, 'slices', 1, MOST_SLICES)),
    given,
  };
}

/** As `readSliceSettings`, for an operator. */
export function readStreamSettings(options: SlicedOptions): SliceSettings {
  if (options.yWeights !== undefined) {
    throw invalidOption('yWeights', options.yWeights, 'none on a stream, where the rows of y keep changing');
  }
  // Their number can be checked only once there is a reference.
  if (isList(options.xWeights)) readWeights(options.xWeights, options.xWeights.length, 'xWeights');
  return readSliceSettings(options);
}

/** The given directions, or random ones, of length `dims`. */
export function directionsFor({ given, slices, seed }: SliceSettings, dims: number): Matrix {
  if (given && given.dims !== dims) {
    throw new MongeflowError(
      'dimension-mismatch',
      `directions has ${given.dims} columns; expected ${dims} for these samples`,
    );
  }
  requireFewDirections(slices, dims);
  return given ?? randomDirections(slices, dims, seed);
}
