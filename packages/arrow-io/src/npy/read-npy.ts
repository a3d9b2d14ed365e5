import { makeData, type Float, type RecordBatch } from 'apache-arrow';
import type { ByteReader } from '../bytes/byte-reader.js';
import { truncated } from '../bytes/faults.js';
import type { RandomAccess } from '../bytes/input.js';
import { withRandomAccess } from '../bytes/spool.js';
import { viewNumbers } from '../columns/numbers.js';
import type { ReadOptions } from '../options.js';
import { matrixBatch, nameColumns } from './columns.js';
import { type NpyHeader, readHeader } from './header.js';

const BATCH_VALUES = 2 ** 17;
/** Larger, since each column of a batch takes a read of its own. */
const FORTRAN_BATCH_VALUES = 2 ** 21;

function toNumbers(data: Uint8Array, { type, numberBytes, isBigEndian }: NpyHeader): Float64Array {
  // Reversing everything turns each number round, and also their order, which is then put back.
  if (isBigEndian) data.reverse();
  const numbers = viewNumbers(
    makeData({ type: type as Float, length: data.length / numberBytes, nullCount: 0, data }),
  );
  return isBigEndian ? numbers.reverse() : numbers;
}

async function* readByRows(bytes: ByteReader, header: NpyHeader): AsyncGenerator<Float64Array> {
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

function readByColumns(bytes: ByteReader, header: NpyHeader): AsyncGenerator<Float64Array> {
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
      const values = new Float64Array(count * width);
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
    for await (const values of (header.isFortran ? readByColumns : readByRows)(bytes, header))
      yield matrixBatch(values, header.width, names);
  } while ((await bytes.peek(1)).length > 0);
}
