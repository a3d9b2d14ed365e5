import { readBatches } from '@mongeflow/arrow-io/node';
import { toSamples } from '@mongeflow/arrow-io/rx';
import { lastValueFrom, reduce } from 'rxjs';
import { checksum } from './block.js';

/** Streams an input into samples, and keeps only their checksum. */
export function readToSamples(source: string | Uint8Array): Promise<number> {
  return lastValueFrom(
    readBatches(source).pipe(
      toSamples(),
      reduce((sum, { data }) => sum + checksum(data), 0),
    ),
  );
}
