import { MongeflowError } from '@mongeflow/base';
import type { RecordBatch } from 'apache-arrow';
import { ByteReader } from '../bytes/byte-reader.js';
import { checkExpansion } from '../bytes/decompressed.js';
import { decodingOf } from '../bytes/faults.js';
import type { RandomAccess } from '../bytes/input.js';
import { withRandomAccess } from '../bytes/spool.js';
import { inMebibytes, MAX_WORKBOOK_BYTES } from '../limits.js';
import type { ReadOptions } from '../options.js';
import { readText } from '../text/read-text.js';
import { checkArchive } from './archive.js';
import { sheetText } from './sheet-text.js';
import { readSheet } from './workbook.js';

const decoding = decodingOf('workbook data');

async function* readWorkbook(
  file: RandomAccess,
  bytes: ByteReader,
  options: ReadOptions,
): AsyncGenerator<RecordBatch> {
  const { name, onExpansion, close } = bytes.input;
  let total = 0;

  /** The sheet's text counts with the XML, since many cells may share one long string. */
  function reserve(count: number): void {
    total += count;
    onExpansion?.(count);
    if (total <= MAX_WORKBOOK_BYTES) return checkExpansion(name, total, file.size);
    throw new MongeflowError(
      'too-large',
      `${name} is a workbook that expands to ${inMebibytes(total)} or more; expected at most ${inMebibytes(MAX_WORKBOOK_BYTES)}. Save the sheet as CSV`,
    );
  }

  const isUncalculated = await checkArchive(file, name, reserve);
  const sheet = await readSheet(await file.read(0, file.size), name, options, isUncalculated);
  const pieces = sheetText(sheet, name, options);
  const encoder = new TextEncoder();

  async function next(): Promise<Uint8Array | undefined> {
    const { done, value } = decoding(name, 0, () => pieces.next());
    if (done) return undefined;
    const piece = encoder.encode(value);
    reserve(piece.length);
    return piece;
  }
  const text = new ByteReader({ name, next, close }, () => bytes.report(file.size));
  yield* readText(text, { ...options, encoding: undefined, separator: ',', live: false });
}

/** One sheet of an Excel workbook, read as the same table in CSV is. Any other ZIP archive is refused. */
export function readXlsx(bytes: ByteReader, options: ReadOptions): AsyncIterable<RecordBatch> {
  return withRandomAccess(bytes, Infinity, (file) => readWorkbook(file, bytes, options));
}
