import type { Column, Frame } from '@mongeflow/base';
import { LabelCodes } from '@mongeflow/base/internal';
import { widthOf } from '../columns.js';
import { RowBuffer } from './row-buffer.js';
import type { RowStore } from './store.js';

interface ColumnStore {
  append(column: Column, start: number, end: number): void;
  dropOldest(rows: number): void;
  view(): Column;
}

function valueStore(template: Exclude<Column, { kind: 'category' }>): ColumnStore {
  const width = widthOf(template);
  const buffer = new RowBuffer(width);
  const header = { ...template, values: buffer.view() };
  return {
    append: ({ values }: typeof template, start, end) =>
      buffer.extend(end - start).set(values.subarray(start * width, end * width)),
    dropOldest: (rows) => buffer.dropOldest(rows),
    view: () => ({ ...header, values: buffer.view() }),
  };
}

/** Keeps each row's label, so that a window's codes depend on its own rows alone and old labels are let go. */
function categoryStore(name: string): ColumnStore {
  const held: (string | undefined)[] = [];
  return {
    append({ codes, labels }: Extract<Column, { kind: 'category' }>, start, end) {
      for (let i = start; i < end; i++) held.push(codes[i] < 0 ? undefined : labels[codes[i]]);
    },
    dropOldest: (rows) => void held.splice(0, rows),
    view() {
      const numbering = new LabelCodes();
      const codes = new Int32Array(held.length);
      held.forEach((label, i) => (codes[i] = label === undefined ? -1 : numbering.codeOf(label)));
      return { kind: 'category', name, codes, labels: numbering.labels };
    },
  };
}

/** Takes frames that all have the columns of `template`, in its order. */
export class FrameStore implements RowStore<Frame> {
  readonly #columns: ColumnStore[];
  #rows = 0;

  constructor(template: Frame) {
    this.#columns = template.columns.map((column) =>
      column.kind === 'category' ? categoryStore(column.name) : valueStore(column),
    );
  }

  append(frame: Frame, start: number, end: number): void {
    this.#columns.forEach((store, k) => store.append(frame.columns[k], start, end));
    this.#rows += end - start;
  }

  dropOldest(rows: number): void {
    for (const store of this.#columns) store.dropOldest(rows);
    this.#rows -= rows;
  }

  view(): Frame {
    return { rows: this.#rows, columns: this.#columns.map((store) => store.view()) };
  }
}
