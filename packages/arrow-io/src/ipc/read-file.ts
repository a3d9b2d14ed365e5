import type { RecordBatch } from 'apache-arrow';
import { type ByteReader, int32At } from '../bytes/byte-reader.js';
import type { RandomAccess } from '../bytes/input.js';
import { MAX_MESSAGE_BYTES, MAX_METADATA_BYTES } from '../limits.js';
import { BatchDecoder } from './batch-decoder.js';
import { FILE_MAGIC, readFooter } from './footer.js';
import { checkLength, CONTINUATION, decoding, type IpcMessage } from './messages.js';
import { decodeMessage } from './metadata.js';
import { readPipedFile } from './read-piped-file.js';

async function readBlock(file: RandomAccess, position: number, name: string): Promise<IpcMessage> {
  const take = (start: number, length: number, limit: number): Promise<Uint8Array> =>
    decoding(name, position, () => {
      if (start < 0 || start + length > file.size) throw new Error('a message lies outside the file');
      return file.read(start, checkLength(length, limit, name, position));
    });
  // Writers disagree on whether the footer's lengths count the prefix, so the message's own are used.
  const prefix = await take(position, 8, 8);
  const prefixLength = int32At(prefix) === CONTINUATION ? 8 : 4;
  const length = int32At(prefix, prefixLength - 4);
  const encoded = await take(position + prefixLength, length, MAX_METADATA_BYTES);
  const metadata = decoding(name, position, () => decodeMessage(encoded));
  const body = await take(position + prefixLength + length, metadata.bodyLength, MAX_MESSAGE_BYTES);
  return { metadata, body, position };
}

async function* readByFooter(bytes: ByteReader, file: RandomAccess): AsyncGenerator<RecordBatch> {
  const { name } = bytes.input;
  const footer = await readFooter(file, FILE_MAGIC.length, name);
  const decoder = new BatchDecoder(footer.schema, name, bytes.input.onExpansion);
  for (const position of [...footer.dictionaries, ...footer.batches]) {
    const message = await readBlock(file, position, name);
    const batch = await decoder.decode(message);
    if (!batch) continue;
    bytes.report(message.position + message.body.length);
    yield batch;
  }
  bytes.report(file.size);
  yield* decoder.finish();
}

/** The Arrow IPC file format, which is also version 2 of Feather. */
export function readIpcFile(bytes: ByteReader): AsyncIterable<RecordBatch> {
  const { file } = bytes.input;
  return file ? readByFooter(bytes, file) : readPipedFile(bytes);
}
