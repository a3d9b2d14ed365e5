import type { Notice } from '@mongeflow/base';
import { invalidOption, readChoice, requireKnownOptions } from '@mongeflow/base/internal';

/** Which columns to take. Names match exactly or, failing that, whatever their case and surrounding spaces. */
export interface FrameOptions {
  /** The columns to take, in this order. Default: every usable column. */
  readonly columns?: readonly string[];
  /** Columns to leave out. */
  readonly exclude?: readonly string[];
  /** Hears of anything worth knowing that does not stop the work, such as a column that was left out. */
  readonly onNotice?: (notice: Notice) => void;
}

/** Which columns become samples, and what happens to incomplete rows. */
export interface SampleOptions extends FrameOptions {
  /** For a row with a null, NaN or infinity: throw (`'refuse'`, the default), or leave it out (`'drop'`). */
  readonly missing?: 'refuse' | 'drop';
}

/** How much of the input has been read. */
export interface Progress {
  readonly bytes: number;
  /** Absent for a stream, whose length is unknown. */
  readonly totalBytes?: number;
}

/**
 * Options of every reader. For `readBatches`, `columns` and `exclude` only say what will be needed: the other
 * columns keep their place in the batches, but may be left undecoded as nulls, and what they hold is not checked.
 */
export interface ReadOptions extends FrameOptions {
  /** What messages call the input. Default: its path. */
  readonly name?: string;
  /** Called as bytes are read. */
  readonly onProgress?: (progress: Progress) => void;
}

export const FRAME_OPTIONS = ['columns', 'exclude', 'onNotice'];
export const SAMPLE_OPTIONS = [...FRAME_OPTIONS, 'missing'];
export const READ_OPTIONS = [...FRAME_OPTIONS, 'name', 'onProgress'];

export function checkOptions(options: ReadOptions & SampleOptions, known: string[], owner: string): void {
  requireKnownOptions(options, known, owner);
  for (const key of ['columns', 'exclude'] as const) {
    const names = options[key];
    if (names !== undefined && !(Array.isArray(names) && names.every((name) => typeof name === 'string')))
      throw invalidOption(key, names, 'an array of column names');
  }
  if (options.columns?.length === 0) throw invalidOption('the length of columns', 0, 'at least one name');
  for (const key of ['onNotice', 'onProgress'] as const) {
    if (options[key] !== undefined && typeof options[key] !== 'function')
      throw invalidOption(key, options[key], 'a function');
  }
  if (options.missing !== undefined) readChoice(options.missing, 'missing', ['refuse', 'drop']);
}
