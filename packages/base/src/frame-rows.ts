import { describeValue, MongeflowError } from './errors.js';
import type { CategoryColumn, Column, Frame } from './frame.js';

/** Numbers labels in the order first seen, so that categories from different frames can be compared. */
export class LabelCodes {
  readonly labels: string[] = [];
  readonly #codes = new Map<string, number>();

  codeOf(label: string): number {
    let code = this.#codes.get(label);
    if (code === undefined) this.#codes.set(label, (code = this.labels.push(label) - 1));
    return code;
  }

  /** The column's rows in this numbering. Labels that no row uses are not taken in. */
  recode({ codes, labels }: Pick<CategoryColumn, 'codes' | 'labels'>): Int32Array {
    const known: number[] = [];
    return codes.map((code) => (code < 0 ? -1 : (known[code] ??= this.codeOf(labels[code]))));
  }
}

function sliceColumn(column: Column, start: number, end: number): Column {
  if (column.kind === 'category') return { ...column, codes: column.codes.subarray(start, end) };
  const width = column.kind === 'embedding' ? column.dims : 1;
  return { ...column, values: column.values.subarray(start * width, end * width) };
}

/** The rows from `start` up to `end`, sharing the frame's memory. */
export function sliceFrame(frame: Frame, start: number, end: number): Frame {
  return { rows: end - start, columns: frame.columns.map((column) => sliceColumn(column, start, end)) };
}

function join<Values extends Float64Array | Int32Array>(
  parts: Values[],
  make: (length: number) => Values,
): Values {
  const whole = make(parts.reduce((length, part) => length + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

function concatColumns(parts: Column[]): Column {
  const [first] = parts;
  if (first.kind === 'category') {
    const numbering = new LabelCodes();
    const codes = (parts as CategoryColumn[]).map((part) => numbering.recode(part));
    return { ...first, codes: join(codes, (length) => new Int32Array(length)), labels: numbering.labels };
  }
  const values = (parts as (typeof first)[]).map((part) => part.values);
  const withUnit = parts.find((part) => 'unit' in part) as typeof first | undefined;
  return { ...(withUnit ?? first), values: join(values, (length) => new Float64Array(length)) };
}

function describeColumn(column: Column | undefined): string {
  if (!column) return 'absent';
  return `${describeValue(column.name)} (${column.kind === 'embedding' ? `embedding of ${column.dims}` : column.kind})`;
}

/** A new frame with the rows of all, which must have the same columns in the same order. */
export function concatFrames(frames: readonly Frame[]): Frame {
  const columns = frames[0]?.columns ?? [];
  let rows = 0;
  for (const frame of frames) {
    for (let k = 0; k < Math.max(columns.length, frame.columns.length); k++) {
      const [was, is] = [columns[k], frame.columns[k]];
      if (was?.name !== is?.name || describeColumn(was) !== describeColumn(is)) {
        throw new MongeflowError(
          'invalid-input',
          `from row ${rows}, column ${k} is ${describeColumn(is)}; expected ${describeColumn(was)}, as before`,
        );
      }
    }
    rows += frame.rows;
  }
  return { rows, columns: columns.map((_, k) => concatColumns(frames.map((frame) => frame.columns[k]))) };
}
