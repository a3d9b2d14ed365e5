import { once } from 'node:events';
import type { Notice } from '@mongeflow/base';
import { printable } from './text.js';

const REDRAW_MILLISECONDS = 100;

/** Standard output for results, and standard error for notices and, on a terminal, one line of progress. */
export class Terminal {
  #progressShown = false;
  #lastDrawn = -Infinity;

  /** Returns a promise where the reader is behind: wait for it before printing more. */
  print(text: string): Promise<unknown> | undefined {
    if (process.stdout.isTTY) this.clearProgress();
    return process.stdout.write(`${text}\n`) ? undefined : once(process.stdout, 'drain');
  }

  notice({ message }: Notice): void {
    this.clearProgress();
    process.stderr.write(`note: ${printable(message)}\n`);
  }

  /** Progress that changes often, of which only some is drawn. */
  tick(describe: () => string): void {
    if (performance.now() - this.#lastDrawn >= REDRAW_MILLISECONDS) this.showProgress(describe());
  }

  showProgress(text: string): void {
    this.#lastDrawn = performance.now();
    if (!process.stderr.isTTY) return;
    this.clearProgress();
    process.stderr.write(printable(text).slice(0, (process.stderr.columns || 80) - 1));
    this.#progressShown = true;
  }

  clearProgress(): void {
    if (this.#progressShown) process.stderr.write('\r\u001b[K');
    this.#progressShown = false;
  }
}

/** Runs a command, and leaves no progress line behind however it ends. */
export async function withTerminal(command: (terminal: Terminal) => Promise<void>): Promise<void> {
  const terminal = new Terminal();
  try {
    await command(terminal);
  } finally {
    terminal.clearProgress();
  }
}

export function describeBytesRead({ bytes, totalBytes }: { bytes: number; totalBytes?: number }): string {
  return totalBytes ? `${Math.floor((100 * bytes) / totalBytes)}%` : `${(bytes / 1e6).toFixed(1)} MB`;
}
