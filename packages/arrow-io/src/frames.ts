import { type Column, type Frame, MongeflowError } from '@mongeflow/base';
import { concatFrames, describeValue } from '@mongeflow/base/internal';
import type { Data, Field, RecordBatch } from 'apache-arrow';
import { dimsOf, kindOf, UNREAD_TYPE } from './columns/arrow-types.js';
import { type ArrowData, batchesOf, fieldsOf, haveSameNames, readColumn } from './columns/batch-columns.js';
import { categoriesOf } from './columns/categories.js';
import { ListSizer } from './columns/lists.js';
import { numbersOf } from './columns/numbers.js';
import { selectColumns } from './columns/selection.js';
import { checkOptions, FRAME_OPTIONS, type FrameOptions } from './options.js';
import { originOf } from './origin.js';

function toColumn(data: Data, name: string, kind: Column['kind']): Column {
  if (kind === 'category') return { kind, name, ...categoriesOf(data) };
  if (kind === 'embedding') return { kind, name, dims: dimsOf(data.type), values: numbersOf(data) };
  return { kind, name, values: numbersOf(data) };
}

/** Makes a frame of each batch of one stream. */
export class FrameMaker {
  #selection: { fields: Field[]; positions: number[] } | undefined;
  readonly #reported = new Set<string>();
  readonly #lists: ListSizer;

  constructor(readonly options: FrameOptions) {
    this.#lists = new ListSizer(options);
  }

  convert(given: RecordBatch): Frame {
    const batch = this.#lists.apply(given);
    const fields = fieldsOf(batch);
    if (!this.#selection || !haveSameNames(this.#selection.fields, fields)) {
      const names = fields.map((field) => field.name);
      this.#selection = { fields, positions: selectColumns(names, this.options, originOf(batch)) };
    }
    const columns: Column[] = [];
    for (const position of this.#selection.positions) {
      const { name, type } = fields[position];
      const kind = kindOf(type);
      if (kind) columns.push(readColumn(batch, position, (data) => toColumn(data, name, kind)));
      else this.#leaveOut(fields[position], originOf(batch));
    }
    if (columns.length > 0) return { rows: batch.numRows, columns };
    throw new MongeflowError(
      'unsupported-column',
      `${originOf(batch)} has no usable column left; expected numbers, categories, embeddings or times`,
    );
  }

  #leaveOut({ name, type, metadata }: Field, origin: string): void {
    const fault = `${origin} column ${describeValue(name)} has the unsupported type ${metadata.get(UNREAD_TYPE) ?? type}`;
    if (this.options.columns) {
      const expected = 'numbers, booleans, strings, times or equal-length lists of numbers';
      throw new MongeflowError('unsupported-column', `${fault}; expected ${expected}`);
    }
    if (this.#reported.has(name)) return;
    this.#reported.add(name);
    this.options.onNotice?.({ code: 'unsupported-column', message: `${fault}, and is left out` });
  }
}

/**
 * Copies an Arrow batch or table into a frame. A null becomes NaN, or the code -1. A column of an unsupported
 * type is left out with a notice, unless `columns` names it, which is an error.
 */
export function frameFromArrow(data: ArrowData, options: FrameOptions = {}): Frame {
  checkOptions(options, FRAME_OPTIONS, 'frameFromArrow');
  const maker = new FrameMaker(options);
  return concatFrames(batchesOf(data).map((batch) => maker.convert(batch)));
}
