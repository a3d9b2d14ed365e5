import { once } from 'node:events';
import type { Notice } from '@mongeflow/base';
import { printable } from './text.js';

const REDRAW_MILLISECONDS = 100;

type Output = NodeJS.WritableStream & { readonly isTTY?: boolean; readonly columns?: number };

export interface Outputs {
  readonly stdout: Output;
  readonly stderr: Output;
}

/** Standard output for results, and standard error for notices and, on a terminal, one line of progress. */
export class Terminal {
  #progressShown = false;
  #lastDrawn = -Infinity;

  constructor(readonly outputs: Outputs) {}

  /** Returns a promise where the reader is behind: wait for it before printing more. */
  print(text: string): Promise<unknown> | undefined {
    if (this.outputs.stdout.isTTY) this.clearProgress();
    return this.outputs.stdout.write(`${text}\n`) ? undefined : once(this.outputs.stdout, 'drain');
  }

  notice({ message, key }: Notice & { key?: string }): void {
    this.clearProgress();
    const segment = key === undefined ? '' : `${JSON.stringify(key)}: `;
    this.outputs.stderr.write(`note: ${printable(segment + message)}\n`);
  }

  complain(message: string): void {
    this.clearProgress();
    this.outputs.stderr.write(`mongeflow: ${printable(message)}\n`);
  }

  /** Progress that changes often, of which only some is drawn. */
  tick(describe: () => string): void {
    if (performance.now() - this.#lastDrawn >= REDRAW_MILLISECONDS) this.showProgress(describe());
  }

  showProgress(text: string): void {
    this.#lastDrawn = performance.now();
    if (!this.outputs.stderr.isTTY) return;
    this.clearProgress();
    this.outputs.stderr.write(printable(text).slice(0, (this.outputs.stderr.columns || 80) - 1));
    this.#progressShown = true;
  }

  clearProgress(): void {
    if (this.#progressShown) this.outputs.stderr.write('\r\u001b[K');
    this.#progressShown = false;
  }
}

export function describeBytesRead({ bytes, totalBytes }: { bytes: number; totalBytes?: number }): string {
  return totalBytes ? `${Math.floor((100 * bytes) / totalBytes)}%` : `${(bytes / 1e6).toFixed(1)} MB`;
}
