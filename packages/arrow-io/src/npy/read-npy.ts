import { makeData, type Float, type Int, type RecordBatch, Type } from 'apache-arrow';
import type { ByteReader } from '../bytes/byte-reader.js';
import { truncated } from '../bytes/faults.js';
import type { RandomAccess } from '../bytes/input.js';
import { withRandomAccess } from '../bytes/spool.js';
import { viewNumbers } from '../columns/numbers.js';
import type { ReadOptions } from '../options.js';
import { statesLabels } from '../typing/column-type.js';
import { emptyLike, matrixBatch, nameColumns, type Values } from './columns.js';
import { type NpyHeader, readHeader } from './header.js';

const BATCH_VALUES = 2 ** 17;
/** Larger, since each column of a batch takes a read of its own. */
const FORTRAN_BATCH_VALUES = 2 ** 21;

type Layout = NpyHeader & { readonly hasLabels: boolean };

function toNumbers(data: Uint8Array, { type, numberBytes, isBigEndian, hasLabels }: Layout): Values {
  // Reversing everything turns each number round, and also their order, which is then put back.
  if (isBigEndian) data.reverse();
  const stored = makeData({ type: type as Float, length: data.length / numberBytes, nullCount: 0, data });
  const numbers =
    hasLabels && type.typeId === Type.Int && numberBytes === 8
      ? new ((type as Int).isSigned ? BigInt64Array : BigUint64Array)(Uint8Array.from(data).buffer)
      : viewNumbers(stored);
  return isBigEndian ? numbers.reverse() : numbers;
}

async function* readByRows(bytes: ByteReader, header: Layout): AsyncGenerator<Values> {
  const { rows, width, numberBytes } = header;
  const rowBytes = width * numberBytes;
  for (let row = 0; row < rows;) {
    const wanted = Math.min(rows - row, Math.ceil(BATCH_VALUES / width));
    const data = await bytes.read(wanted * rowBytes);
    const complete = Math.floor(data.length / rowBytes);
    bytes.report(bytes.position);
    if (complete > 0) yield toNumbers(data.subarray(0, complete * rowBytes), header);
    row += complete;
    if (complete < wanted) throw truncated(bytes.input.name, bytes.position, `at row ${row} of its ${rows}`);
  }
}

/** The place in a C-ordered row of the element that Fortran order stores `index`th. */
function placeInRow(index: number, rowShape: readonly number[]): number {
  let place = 0;
  for (const axis of rowShape) {
    place = place * axis + (index % axis);
    index = Math.floor(index / axis);
  }
  return place;
}

function readByColumns(bytes: ByteReader, header: Layout): AsyncGenerator<Values> {
  const { rows, width, numberBytes, parts, rowShape } = header;
  const { position: start, input } = bytes;
  const elementBytes = parts * numberBytes;
  const total = rows * width * numberBytes;
  const step = Math.ceil(FORTRAN_BATCH_VALUES / width);

  return withRandomAccess(bytes, total, async function* (file: RandomAccess) {
    if (start + total > file.size)
      throw truncated(input.name, file.size, `before the end of its ${rows} rows`);
    for (let first = 0; first < rows; first += step) {
      const count = Math.min(step, rows - first);
      const values = emptyLike(toNumbers(new Uint8Array(), header), count * width);
      for (let column = 0; column < width / parts; column++) {
        const numbers = toNumbers(
          await file.read(start + (column * rows + first) * elementBytes, count * elementBytes),
          header,
        );
        const place = parts * placeInRow(column, rowShape);
        for (let part = 0; part < parts; part++)
          for (let row = 0; row < count; row++)
            values[row * width + place + part] = numbers[row * parts + part];
      }
      if (input.file) bytes.report(start + (first + count) * width * numberBytes);
      yield values;
    }
    if (input.file) bytes.skip(total);
  });
}

/** NumPy's `.npy`. Arrays that follow one another, as repeated `numpy.save` writes them, are read as one. */
export async function* readNpy(bytes: ByteReader, options: ReadOptions): AsyncGenerator<RecordBatch> {
  do {
    const header = await readHeader(bytes);
    const names = nameColumns(header.width, options);
    if (header.rows === 0) yield matrixBatch(new Float64Array(0), header.width, names);
    const layout = { ...header, hasLabels: typeof names !== 'string' && statesLabels(options) };
    for await (const values of (header.isFortran ? readByColumns : readByRows)(bytes, layout))
      yield matrixBatch(values, header.width, names);
  } while ((await bytes.peek(1)).length > 0);
}
