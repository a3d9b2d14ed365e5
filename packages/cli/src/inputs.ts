import { readFrame } from '@mongeflow/arrow-io/node';
import { type Frame, MongeflowError, type Notice } from '@mongeflow/base';
import { describeBytesRead, type Terminal } from './output/terminal.js';

export function nameOf(path: string): string {
  return path === '-' ? 'standard input' : path;
}

/** Standard input can be read once, and waiting on a keyboard for a data file only looks like a hang. */
export function requireReadable(...paths: string[]): void {
  const piped = paths.filter((path) => path === '-').length;
  if (piped > 1) {
    throw new MongeflowError(
      'invalid-option',
      'both inputs are standard input; expected a file for one of them',
    );
  }
  if (piped > 0 && process.stdin.isTTY) {
    throw new MongeflowError('invalid-option', 'standard input is a terminal; name a file, or pipe data in');
  }
}

export async function readWhole(
  path: string,
  options: { columns?: string[]; exclude?: string[]; onNotice: (notice: Notice) => void },
  terminal: Terminal,
): Promise<Frame> {
  const frame = await readFrame(path, {
    ...options,
    onProgress: (progress) => terminal.tick(() => `reading ${nameOf(path)}: ${describeBytesRead(progress)}`),
  });
  if (frame.rows === 0)
    throw new MongeflowError('empty-samples', `${nameOf(path)} has no rows; expected at least one`);
  return frame;
}
