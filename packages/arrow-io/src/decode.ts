import type { RecordBatch } from 'apache-arrow';
import { ByteReader } from './bytes/byte-reader.js';
import { withExpansionLimit } from './bytes/expansion-limit.js';
import type { Input } from './bytes/input.js';
import { readAnyFormat } from './formats.js';
import type { ReadOptions } from './options.js';
import { setOrigin } from './origin.js';
import { TableTyper } from './typing/typed-batches.js';

export type Opener = () => Input | Promise<Input>;

/** The one path from bytes to typed batches. The input is closed at the end, on an error, and when `signal` aborts. */
export async function* decode(
  open: Opener,
  options: ReadOptions,
  signal?: AbortSignal,
): AsyncGenerator<RecordBatch> {
  const input = await open();
  const close = (): void => void input.close().catch(() => undefined);
  signal?.addEventListener('abort', close);
  try {
    if (signal?.aborted) return;
    const total = input.file && { totalBytes: input.file.size };
    const bytes = new ByteReader(withExpansionLimit(input, options.maxExpandedBytes), (count) =>
      options.onProgress?.({ bytes: count, ...total }),
    );
    // Closing a stream looks like its early end, which is nothing to tell the user about.
    const onNotice: ReadOptions['onNotice'] = (notice) => signal?.aborted || options.onNotice?.(notice);
    const typer = new TableTyper({ ...options, onNotice });
    try {
      for await (const batch of readAnyFormat(bytes, { ...options, onNotice })) {
        setOrigin(batch, input.name);
        yield* typer.push(batch);
      }
    } catch (error) {
      // The rows before an error are still given.
      yield* typer.abandon();
      throw error;
    }
    if (options.knownLengths?.includes(typer.rows)) yield* typer.abandon();
    typer.end();
  } finally {
    signal?.removeEventListener('abort', close);
    await input.close();
  }
}
