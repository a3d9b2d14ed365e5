import { MongeflowError } from '@mongeflow/base';
import type { Message } from 'apache-arrow';
import { type ByteReader, int32At } from '../bytes/byte-reader.js';
import { decodingOf, truncated } from '../bytes/faults.js';
import { inMebibytes, MAX_MESSAGE_BYTES, MAX_METADATA_BYTES } from '../limits.js';
import { decodeMessage } from './metadata.js';

/** The word before each message's length. Writers older than Arrow 0.15 leave it out. */
export const CONTINUATION = -1;

export interface IpcMessage {
  readonly metadata: Message;
  readonly body: Uint8Array;
  /** Where the message starts in the input. */
  readonly position: number;
}

export const decoding = decodingOf('Arrow data');

export function checkLength(length: number, limit: number, name: string, position: number): number {
  if (length >= 0 && length <= limit) return length;
  throw new MongeflowError(
    length < 0 ? 'invalid-input' : 'too-large',
    `${name} declares an Arrow message of ${length} bytes at byte ${position}; expected 0 to ${inMebibytes(limit)}`,
  );
}

/** The next message, `'end-marker'`, or `'no-more-bytes'` if the input ends just where a message would start. */
export async function readMessage(bytes: ByteReader): Promise<IpcMessage | 'end-marker' | 'no-more-bytes'> {
  const { position, input } = bytes;
  const cut = (end: number): Error =>
    truncated(input.name, end, `within the Arrow message that starts at byte ${position}`);

  async function take(length: number): Promise<Uint8Array> {
    if (input.file && bytes.position + length > input.file.size) throw cut(input.file.size);
    const part = await bytes.read(length);
    if (part.length < length) throw cut(bytes.position);
    return part;
  }

  if ((await bytes.peek(1)).length === 0) return 'no-more-bytes';
  let length = int32At(await take(4));
  if (length === CONTINUATION) length = int32At(await take(4));
  if (length === 0) return 'end-marker';
  const encoded = await take(checkLength(length, MAX_METADATA_BYTES, input.name, position));
  const metadata = decoding(input.name, position, () => decodeMessage(encoded));
  const body = await take(checkLength(metadata.bodyLength, MAX_MESSAGE_BYTES, input.name, position));
  return { metadata, body, position };
}
