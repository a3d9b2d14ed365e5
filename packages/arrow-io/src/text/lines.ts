import { MongeflowError } from '@mongeflow/base';
import type { ByteReader } from '../bytes/byte-reader.js';
import { MAX_LINE_LENGTH } from '../limits.js';
import { optionName } from './faults.js';

/** Small enough that a piece's cells die young, which is what keeps garbage collection cheap. */
const PIECE_BYTES = 2 ** 16;

export const tooLong = (file: string, line: number): MongeflowError =>
  new MongeflowError(
    'too-large',
    `${file} line ${line} runs past ${MAX_LINE_LENGTH} characters; expected a line break or a closing quote`,
  );

export function countOf(character: string, text: string): number {
  let count = 0;
  for (let at = -1; (at = text.indexOf(character, at + 1)) >= 0;) count++;
  return count;
}

/** Runs of whole lines, as soon as they arrive. Every line ends with LF, however it ended in the input. */
export async function* readLines(bytes: ByteReader, encoding = 'utf-8'): AsyncGenerator<string> {
  const { name } = bytes.input;
  const decoder = new TextDecoder(encoding, { fatal: true });
  let partial = '';
  let line = 1;
  let afterReturn = false;

  function decode(piece: Uint8Array): string {
    try {
      return decoder.decode(piece, { stream: piece.length > 0 });
    } catch (cause) {
      const fault = `has bytes that are not ${encoding.toUpperCase()}, on or after line ${line}`;
      const remedy = `set ${optionName('encoding')}, such as windows-1252 or utf-16le`;
      throw new MongeflowError('invalid-input', `${name} ${fault}; ${remedy}`, { cause });
    }
  }

  for (let ended = false; !ended;) {
    const piece = await bytes.some(PIECE_BYTES);
    ended = piece.length === 0;
    let text = decode(piece);
    bytes.report(bytes.position);
    if (text === '') continue;
    // A CR ends its line at once, so the LF of a CRLF may come in the next piece.
    if (afterReturn && text[0] === '\n') text = text.slice(1);
    afterReturn = text.endsWith('\r');
    if (text.includes('\r')) text = text.replace(/\r\n?/g, '\n');
    const end = text.lastIndexOf('\n') + 1;
    if (partial.length + (end > 0 ? text.indexOf('\n') : text.length) > MAX_LINE_LENGTH)
      throw tooLong(name, line);
    if (end > 0) {
      yield partial + text.slice(0, end);
      line += countOf('\n', text);
      partial = '';
    }
    partial += text.slice(end);
  }
  if (partial !== '') yield `${partial}\n`;
}
