import {
  allocate,
  type Block,
  crossProduct,
  DENSE,
  product,
  read,
  type Space,
  transposed,
  write,
} from './blocks.js';
import { requireNumbers } from './checks.js';
import { layersOf } from './layers.js';

/** Leaky ReLU has slope 0.2 below zero. GroupSort sorts each pair of units, and so preserves lengths. */
export type Activation = 'leaky-relu' | 'group-sort';

/**
 * One batch sent through a network, as its parameters then were. Each method takes `outputGradient`, the derivative
 * of a loss with respect to `outputs`. All arrays are row-major.
 */
export interface Pass {
  readonly outputs: Float64Array;
  /** The derivatives of the loss with respect to the parameters and to the inputs. */
  backward(outputGradient: Float64Array): { parameters: Float64Array; inputs: Float64Array };
  /** The `inputs` of `backward`, at half the work. */
  inputGradient(outputGradient: Float64Array): Float64Array;
  /**
   * The derivative, with respect to the parameters, of the inner product of `inputGradient(outputGradient)` and fixed
   * `directions`. That is the gradient of a penalty on the input gradient, if `directions` is the penalty's derivative.
   */
  penaltyGradient(outputGradient: Float64Array, directions: Float64Array): Float64Array;
}

interface Model {
  readonly sizes: readonly number[];
  readonly activation: Activation;
  readonly parameters: Float64Array;
}

/** A batch in WebAssembly memory. */
interface Trace {
  readonly weights: Block[];
  /** What enters each layer. */
  readonly entering: Block[];
  /** What leaves each layer, before any activation. */
  readonly sums: Block[];
}

/** Applies to `values` the linear map that the activation is near `sums`. */
function activate(
  space: Space,
  { activation }: Model,
  values: Block,
  sums: Block,
  out: Block = values,
): Block {
  const kernel = activation === 'group-sort' ? space.kernels.groupSort : space.kernels.leakyRelu;
  kernel(out.address, values.address, sums.address, sums.rows * sums.columns);
  return out;
}

function propagate(space: Space, model: Model, inputs: Float64Array): Trace {
  const layers = layersOf(model.sizes, model.parameters);
  const weights = layers.map((layer) => write(space, layer.weights, layer.outputs));
  const entering = [write(space, inputs, model.sizes[0])];
  const sums = layers.map(({ biases, outputs }, layer) => {
    const sum = product(space, entering[layer], weights[layer]);
    const { address, rows, columns } = sum;
    space.kernels.addRows(address, 8 * columns, write(space, biases, outputs).address, 0, rows, columns);
    if (layer + 1 < layers.length)
      entering.push(activate(space, model, sum, sum, allocate(space, rows, columns)));
    return sum;
  });
  return { weights, entering, sums };
}

/** The derivative of the loss with respect to each layer's sums. */
function propagateBack(
  space: Space,
  model: Model,
  { weights, sums }: Trace,
  outputGradient: Float64Array,
): Block[] {
  const errors = [write(space, outputGradient, model.sizes[weights.length])];
  for (let layer = weights.length - 1; layer > 0; layer--) {
    const error = product(space, errors[0], transposed(space, weights[layer]));
    errors.unshift(activate(space, model, error, sums[layer - 1]));
  }
  return errors;
}

/** How what enters each layer changes as the inputs move along `directions`. */
function propagateChange(
  space: Space,
  model: Model,
  { weights, sums }: Trace,
  directions: Float64Array,
): Block[] {
  const changes = [write(space, directions, model.sizes[0])];
  for (let layer = 0; layer + 1 < weights.length; layer++)
    changes.push(activate(space, model, product(space, changes[layer], weights[layer]), sums[layer]));
  return changes;
}

/** A gradient for all parameters, with those of the biases left at zero. */
function weightGradient(space: Space, model: Model, entering: Block[], errors: Block[]): Float64Array {
  const gradient = new Float64Array(model.parameters.length);
  layersOf(model.sizes, gradient).forEach(({ weights, outputs }, layer) =>
    read(space, crossProduct(space, entering[layer], errors[layer]), weights, outputs),
  );
  return gradient;
}

function fillBiasGradient(space: Space, model: Model, errors: Block[], gradient: Float64Array): void {
  layersOf(model.sizes, gradient).forEach(({ biases, outputs }, layer) => {
    const { address, rows, columns } = errors[layer];
    const totals = write(space, biases, outputs);
    space.kernels.addRows(totals.address, 0, address, 8 * columns, rows, columns);
    read(space, totals, biases, outputs);
  });
}

/**
 * The trace that a workspace still holds. A pass frees nothing and copies no activations out: it uses its
 * trace while that is there, and otherwise computes it again.
 */
const residents = new WeakMap<
  Space,
  { readonly model: Model; readonly trace: Trace; readonly top: number }
>();

/** Borrows the workspace for something other than a pass. */
export function withScratch<Result>(job: (space: Space) => Result): Result {
  return DENSE.borrow((space) => {
    residents.delete(space);
    return job(space);
  });
}

/** The pass keeps `model` and `inputs`, which must not change. */
export function runPass(model: Model, inputs: Float64Array): Pass {
  const { sizes } = model;
  const outputWidth = sizes[sizes.length - 1];
  const outputs = new Float64Array((inputs.length / sizes[0]) * outputWidth);

  function withTrace<Result>(job: (space: Space, trace: Trace) => Result): Result {
    return DENSE.borrow((space) => {
      let resident = residents.get(space);
      if (resident?.model === model) space.allocate(resident.top - space.top);
      else {
        residents.delete(space);
        resident = { model, trace: propagate(space, model, inputs), top: space.top };
        residents.set(space, resident);
      }
      return job(space, resident.trace);
    });
  }

  function withErrors<Result>(
    outputGradient: Float64Array,
    job: (space: Space, trace: Trace, errors: Block[]) => Result,
  ): Result {
    requireNumbers(outputGradient, 'outputGradient', outputs.length);
    return withTrace((space, trace) => job(space, trace, propagateBack(space, model, trace, outputGradient)));
  }

  function toInputs(space: Space, { weights }: Trace, errors: Block[]): Float64Array {
    const gradient = product(space, errors[0], transposed(space, weights[0]));
    return read(space, gradient, new Float64Array(inputs.length), sizes[0]);
  }

  withTrace((space, { sums }) => read(space, sums[sums.length - 1], outputs, outputWidth));
  requireNumbers(outputs, "the network's outputs");
  return {
    outputs,
    inputGradient: (outputGradient) => withErrors(outputGradient, toInputs),
    backward: (outputGradient) =>
      withErrors(outputGradient, (space, trace, errors) => {
        const parameters = weightGradient(space, model, trace.entering, errors);
        fillBiasGradient(space, model, errors, parameters);
        return { parameters, inputs: toInputs(space, trace, errors) };
      }),
    // The activations are piecewise linear, so their second derivatives add nothing.
    penaltyGradient(outputGradient, directions) {
      requireNumbers(directions, 'directions', inputs.length);
      return withErrors(outputGradient, (space, trace, errors) =>
        weightGradient(space, model, propagateChange(space, model, trace, directions), errors),
      );
    },
  };
}
