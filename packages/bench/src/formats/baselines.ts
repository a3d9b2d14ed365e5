import { createReadStream } from 'node:fs';
import { RecordBatchReader } from 'apache-arrow';
import Papa from 'papaparse';
import { checksum, NAMES } from './block.js';

/** Decodes each batch and copies its values once, into rows, with no check for nulls or types. */
export function bareArrow(bytes: Uint8Array): number {
  const dims = NAMES.length;
  let sum = 0;
  for (const { numRows, data } of RecordBatchReader.from(bytes)) {
    const columns = data.children.map(({ values }) => values as Float64Array);
    const rows = new Float64Array(numRows * dims);
    for (let row = 0, to = 0; row < numRows; row++)
      for (let k = 0; k < dims; k++) rows[to++] = columns[k][row];
    sum += checksum(rows);
  }
  return sum;
}

/** Splits the text into cells. Only the one cell a row that the checksum needs becomes a number. */
export function barePapaparse(path: string): Promise<number> {
  let sum = 0;
  return new Promise((resolve, reject) => {
    Papa.parse<string[]>(createReadStream(path, 'utf8'), {
      delimiter: ',',
      chunk({ data }) {
        for (const cells of data) sum += Math.abs(Number(cells[NAMES.length - 1])) || 0;
      },
      complete: () => resolve(sum),
      error: reject,
    });
  });
}
