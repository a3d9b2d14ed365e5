import { type Column, type Frame, MongeflowError } from '@mongeflow/base';
import { columnFinder, describeValue, unknownColumn } from '@mongeflow/base/internal';

/** What a column is, without its rows. */
export interface ColumnType {
  readonly name: string;
  readonly kind: Column['kind'];
  readonly dims?: number;
}

export function widthOf(column: ColumnType): number {
  return column.dims ?? 1;
}

export function typeOf({ name, kind, dims }: ColumnType): ColumnType {
  return dims === undefined ? { name, kind } : { name, kind, dims };
}

export function describeType(type: ColumnType): string {
  if (type.kind === 'embedding') return `embeddings of ${type.dims} numbers`;
  return { number: 'numbers', category: 'categories', time: 'times' }[type.kind];
}

export function isMissing(column: Column, row: number): boolean {
  if (column.kind === 'category') return column.codes[row] < 0;
  const width = widthOf(column);
  for (let i = row * width; i < (row + 1) * width; i++) if (!Number.isFinite(column.values[i])) return true;
  return false;
}

export function isAllMissing(column: Column, rows: number): boolean {
  for (let row = 0; row < rows; row++) if (!isMissing(column, row)) return false;
  return true;
}

export function missingColumn(type: ColumnType, rows: number): Column {
  if (type.kind === 'category') {
    return { kind: 'category', name: type.name, codes: new Int32Array(rows).fill(-1), labels: [] };
  }
  return { ...typeOf(type), values: new Float64Array(rows * widthOf(type)).fill(NaN) } as Column;
}

/** Checks a frame that a user may have put together by hand. */
export function requireWellFormed(frame: Frame, owner: string): void {
  for (const column of frame.columns) {
    const values = column.kind === 'category' ? column.codes : column.values;
    const expected = column.kind === 'category' ? Int32Array : Float64Array;
    if (!(values instanceof expected) || values.length !== frame.rows * widthOf(column)) {
      throw new MongeflowError(
        'invalid-input',
        `column ${describeValue(column.name)} of ${owner} holds ${describeValue(values)} of length ${values?.length}; ` +
          `expected a ${expected.name} with ${widthOf(column)} for each of ${frame.rows} rows`,
      );
    }
    const stray =
      column.kind === 'category' ? column.codes.findIndex((code) => code >= column.labels.length) : -1;
    if (stray >= 0) {
      throw new MongeflowError(
        'invalid-input',
        `column ${describeValue(column.name)} of ${owner} has code ${values[stray]} in its row ${stray}; expected the index of a label, or -1`,
      );
    }
  }
}

/** The frame's columns of these names and types, in this order. An empty column passes for any type. */
export function alignColumns(frame: Frame, types: readonly ColumnType[], owner: string): Frame {
  const inPlace = (type: ColumnType, column: Column | undefined): boolean =>
    column?.name === type.name && column.kind === type.kind && widthOf(column) === widthOf(type);
  if (frame.columns.length === types.length && types.every((type, k) => inPlace(type, frame.columns[k]))) {
    return frame;
  }
  const names = frame.columns.map(({ name }) => name);
  const find = columnFinder(names);
  const columns = types.map((type) => {
    const found = frame.columns[find(type.name)];
    if (!found) throw unknownColumn(type.name, names, owner);
    const column = { ...found, name: type.name };
    if (inPlace(type, column)) return column;
    if (isAllMissing(column, frame.rows)) return missingColumn(type, frame.rows);
    throw new MongeflowError(
      column.kind === type.kind ? 'dimension-mismatch' : 'invalid-input',
      `column ${describeValue(type.name)} of ${owner} holds ${describeType(column)}; expected ${describeType(type)}`,
    );
  });
  return { rows: frame.rows, columns };
}
