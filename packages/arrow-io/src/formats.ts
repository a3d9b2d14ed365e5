import { MongeflowError } from '@mongeflow/base';
import type { RecordBatch } from 'apache-arrow';
import { type ByteReader, startsWith } from './bytes/byte-reader.js';
import { readCsv } from './csv/read-csv.js';
import { FILE_MAGIC } from './ipc/footer.js';
import { readIpcFile } from './ipc/read-file.js';
import { readIpcStream } from './ipc/read-stream.js';
import type { ReadOptions } from './options.js';

/** Turns bytes into batches, each as soon as it is complete. With no rows, it gives one empty batch. */
type Format = (bytes: ByteReader, options: ReadOptions) => AsyncIterable<RecordBatch>;

const unsupported =
  (description: string): Format =>
  ({ input }) => {
    throw new MongeflowError(
      'invalid-input',
      `${input.name} is ${description}, which is not supported; expected uncompressed Arrow IPC or CSV`,
    );
  };

const SIGNATURES: readonly (readonly [signature: string, format: Format])[] = [
  [FILE_MAGIC, readIpcFile],
  ['\xff\xff\xff\xff', readIpcStream],
  ['PAR1\x15', unsupported('a Parquet file')],
  ['FEA1\0', unsupported('a version 1 Feather file')],
  ['\x93NUMPY', unsupported('a NumPy file')],
  ['\x1f\x8b', unsupported('compressed with gzip')],
  ['\x28\xb5\x2f\xfd', unsupported('compressed with Zstandard')],
  ['PK\x03\x04', unsupported('a ZIP archive or a spreadsheet')],
];

/** Tells the format from the first bytes, looking at no more than it takes, so that a live pipe never stalls. */
export async function detectFormat(bytes: ByteReader): Promise<Format> {
  let candidates = SIGNATURES;
  for (let length = 1; candidates.length > 0; length++) {
    const head = await bytes.peek(length);
    candidates = candidates.filter(([signature]) => startsWith(head, signature.slice(0, length)));
    const match = candidates.find(([signature]) => signature.length === length);
    if (match) return match[1];
  }
  return readCsv;
}
