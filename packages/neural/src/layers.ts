/** Views of one layer's share of a flat array. The weights have a row for each input. */
export interface Layer {
  readonly inputs: number;
  readonly outputs: number;
  readonly weights: Float64Array;
  readonly biases: Float64Array;
}

export function countParameters(sizes: readonly number[]): number {
  return sizes.slice(1).reduce((count, outputs, layer) => count + (sizes[layer] + 1) * outputs, 0);
}

export function layersOf(sizes: readonly number[], parameters: Float64Array): Layer[] {
  let end = 0;
  const take = (count: number): Float64Array => parameters.subarray(end, (end += count));
  return sizes.slice(1).map((outputs, layer) => {
    const inputs = sizes[layer];
    return { inputs, outputs, weights: take(inputs * outputs), biases: take(outputs) };
  });
}
