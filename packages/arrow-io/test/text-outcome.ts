import { lastValueFrom, tap } from 'rxjs';
import { readBatches } from '../src/rx.js';
import { utf8 } from './helpers.js';

/** All that a reader tells: its rows, its notices and skipped rows in any order, and its error. */
export async function outcome(source, options = {}) {
  const rows: unknown[][] = [];
  const told: string[] = [];
  const tell = ({ message }) => told.push(message);
  const batches = readBatches(source, { ...options, onNotice: tell, onSkippedRow: tell });
  const take = (batch) => rows.push(...batch.toArray().map((row) => row.toArray()));
  const error = await lastValueFrom(batches.pipe(tap(take))).then(
    () => undefined,
    (caught) => `${caught.name}: ${caught.message}`,
  );
  return { rows, told: told.sort(), error };
}

/** How many rows have come out by the time the reader asks for more than `text`. */
export async function rowsBeforeWaiting(text: string, options = {}) {
  let rows = 0;
  return new Promise((resolve, reject) => {
    async function* pipe() {
      yield utf8(text);
      resolve(rows);
    }
    readBatches(pipe(), options).subscribe({ next: (batch) => (rows += batch.numRows), error: reject });
  });
}
