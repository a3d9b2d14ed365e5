import type { Matrix } from '@mongeflow/base';
import { layersOf } from '@mongeflow/neural/internal';
import { lengthOf, robustCentre } from '@mongeflow/radon-slicing/internal';

/**
 * Training sees rows less a centre and over a scale, so that one learning rate suits all data. The network is
 * piecewise linear, so the same function of the rows as given needs only other biases.
 */
export class Frame {
  readonly #sizes: readonly number[];
  readonly #centre: Float64Array;
  readonly #scale: number;

  constructor(sizes: readonly number[], x: Matrix, y: Matrix) {
    const [xCentre, yCentre] = [x, y].map(robustCentre);
    const centre = xCentre.map((entry, k) => entry / 2 + yCentre[k] / 2);
    const way = new Float64Array(x.dims);
    let scale = 0;
    for (const { data, rows, dims } of [x, y]) {
      for (let row = 0; row < rows; row++) {
        for (let k = 0; k < dims; k++) way[k] = data[row * dims + k] - centre[k];
        scale += lengthOf(way) / (2 * rows * Math.sqrt(dims));
      }
    }
    this.#sizes = sizes;
    this.#centre = centre;
    this.#scale = scale || 1;
  }

  standardise({ data, rows, dims }: Matrix): Matrix {
    const standard = new Float64Array(rows * dims);
    for (let at = 0; at < standard.length; at++)
      standard[at] = (data[at] - this.#centre[at % dims]) / this.#scale;
    return { data: standard, rows, dims };
  }

  /** From parameters for the rows as given to those for standardised rows. */
  enter(parameters: Float64Array): Float64Array {
    return this.#scaleBiases(this.#shiftBiases(parameters.slice(), 1), 1 / this.#scale);
  }

  /** From parameters for standardised rows to a direction. */
  leave(parameters: Float64Array): Float64Array {
    const given = this.#shiftBiases(this.#scaleBiases(parameters.slice(), this.#scale), -1);
    const length = lengthOf(given);
    return given.map((entry) => entry / length);
  }

  #shiftBiases(parameters: Float64Array, sign: number): Float64Array {
    const [{ inputs, outputs, weights, biases }] = layersOf(this.#sizes, parameters);
    for (let k = 0; k < inputs; k++) {
      for (let unit = 0; unit < outputs; unit++)
        biases[unit] += sign * this.#centre[k] * weights[k * outputs + unit];
    }
    return parameters;
  }

  #scaleBiases(parameters: Float64Array, factor: number): Float64Array {
    for (const { biases } of layersOf(this.#sizes, parameters)) {
      for (let unit = 0; unit < biases.length; unit++) biases[unit] *= factor;
    }
    return parameters;
  }
}
