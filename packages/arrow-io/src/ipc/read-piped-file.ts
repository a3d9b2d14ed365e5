import { MongeflowError } from '@mongeflow/base';
import type { RecordBatch, Schema } from 'apache-arrow';
import { type ByteReader, int32At, joinBytes } from '../bytes/byte-reader.js';
import { truncated } from '../bytes/faults.js';
import { inMebibytes, MAX_HELD_BYTES, MAX_METADATA_BYTES } from '../limits.js';
import { BatchDecoder } from './batch-decoder.js';
import { readFooter } from './footer.js';
import { checkLength, CONTINUATION, decoding, type IpcMessage, readMessage } from './messages.js';
import { decodeMessage } from './metadata.js';

/** What polars' schema starts with, where other writers put a marker or a far larger length. */
const BARE_SCHEMA_START = 4;

async function peekWord(bytes: ByteReader): Promise<number> {
  const word = await bytes.peek(4);
  if (word.length === 4) return int32At(word);
  throw truncated(bytes.input.name, bytes.position + word.length, 'before the footer of its Arrow file');
}

/** polars writes the schema with no length before it. It runs up to the next message's marker. */
async function readBareSchema(bytes: ByteReader): Promise<Schema> {
  const { position, input } = bytes;
  const words: number[] = [];
  for (let word; (word = await peekWord(bytes)) !== CONTINUATION; await bytes.read(4)) {
    checkLength(4 * words.push(word), MAX_METADATA_BYTES, input.name, position);
  }
  return decoding(input.name, position, () => {
    const message = decodeMessage(new Uint8Array(Int32Array.from(words).buffer));
    if (!message.isSchema()) throw new Error('expected a schema');
    return message.header();
  });
}

async function readFinalSchema(bytes: ByteReader, batches: number): Promise<Schema> {
  const { position, input } = bytes;
  const parts: Uint8Array[] = [];
  for (let part; (part = await bytes.some(Infinity)).length > 0; parts.push(part.slice())) {
    checkLength(bytes.position - position, MAX_METADATA_BYTES, input.name, position);
  }
  const tail = joinBytes(parts);
  const read = async (start: number, length: number): Promise<Uint8Array> =>
    tail.slice(start - position, start - position + length);
  const footer = await readFooter({ size: bytes.position, read }, position, input.name);
  return decoding(input.name, position, () => {
    if (footer.batches.length === batches) return footer.schema;
    throw new Error(`the footer lists ${footer.batches.length} batches, and ${batches} came before it`);
  });
}

/**
 * The file format, read from front to back. Batches are held only where a writer puts what they need after
 * them: a schema that is in the footer alone, or dictionaries at the end.
 */
export async function* readPipedFile(bytes: ByteReader): AsyncGenerator<RecordBatch> {
  const { name } = bytes.input;
  let decoder: BatchDecoder | undefined;
  const held: IpcMessage[] = [];
  let batches = 0;

  async function* release(ready: BatchDecoder, atEnd: boolean): AsyncGenerator<RecordBatch> {
    if (!atEnd && !ready.hasDictionaries) return;
    for (const message of held.splice(0)) {
      const batch = await ready.decode(message);
      if (batch) yield batch;
    }
  }

  await bytes.read(8);
  // Some writers pad the magic to 64 bytes.
  while (bytes.position < 64 && (await peekWord(bytes)) === 0) await bytes.read(4);
  if ((await peekWord(bytes)) === BARE_SCHEMA_START)
    decoder = new BatchDecoder(await readBareSchema(bytes), name, bytes.input.onExpansion);

  for (let message; typeof (message = await readMessage(bytes)) !== 'string';) {
    bytes.report(bytes.position);
    const { metadata } = message;
    if (message.metadata.isRecordBatch()) batches++;
    if (metadata.isSchema()) decoder = new BatchDecoder(metadata.header(), name, bytes.input.onExpansion);
    else if (decoder && message.metadata.isDictionaryBatch()) await decoder.decode(message);
    else held.push(message);
    if (decoder) yield* release(decoder, false);
    if (held.length > 0 && bytes.position - held[0].position > MAX_HELD_BYTES) {
      throw new MongeflowError(
        'too-large',
        `${name} has over ${inMebibytes(MAX_HELD_BYTES)} of batches before their schema or dictionaries; ` +
          'pass its path, or write the Arrow stream format',
      );
    }
  }
  const schema = await readFinalSchema(bytes, batches);
  bytes.report(bytes.position);
  decoder ??= new BatchDecoder(schema, name, bytes.input.onExpansion);
  yield* release(decoder, true);
  yield* decoder.finish();
}
