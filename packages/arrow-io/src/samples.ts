import { type Matrix, MongeflowError } from '@mongeflow/base';
import type { ArrowData } from './columns/batch-columns.js';
import { checkOptions, SAMPLE_OPTIONS, type SampleOptions } from './options.js';
import { originOf } from './origin.js';
import { SampleMaker } from './sample-maker.js';
import { typedTable } from './typing/typed-batches.js';

/** All the parts as one. There has to be a row. */
export function joinSamples(parts: readonly Matrix[], name: string): Matrix {
  if (parts.length === 0)
    throw new MongeflowError('empty-samples', `${name} has no complete rows; expected at least one`);
  if (parts.length === 1) return parts[0];
  const { dims } = parts[0];
  const data = new Float64Array(parts.reduce((length, part) => length + part.data.length, 0));
  let filled = 0;
  for (const part of parts) {
    data.set(part.data, filled);
    filled += part.data.length;
  }
  return { data, dims, rows: data.length / dims };
}

/**
 * Copies an Arrow batch or table into row-major samples: by default, every number and embedding column.
 * A null, NaN or infinity is an error that names its column and row, unless `missing` is `'drop'`.
 */
export function samplesFromArrow(data: ArrowData, options: SampleOptions = {}): Matrix {
  checkOptions(options, SAMPLE_OPTIONS, 'samplesFromArrow');
  const maker = new SampleMaker(options);
  const parts = typedTable(data, options).flatMap((batch) => [...maker.push(batch)]);
  return joinSamples([...parts, ...maker.end()], originOf(data));
}
