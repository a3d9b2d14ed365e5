import type { Frame } from '@mongeflow/base';
import type { Observable } from 'rxjs';
import { statsOf } from '../files.js';
import { type Listeners, readFrames, type Selection } from '../inputs.js';

/** Where a monitor's rows come from. */
export interface Source {
  /** A path, `-`, or what messages are to call it. */
  readonly name: string;
  /** After a restart a file gives its rows again, a pipe may do so, and a feed gives only new ones. */
  readonly kind: 'file' | 'pipe' | 'feed';
  /** Whether it is a file that is read as it grows. */
  readonly follows?: boolean;
  read(selection: Selection, listeners: Listeners): Observable<Frame>;
}

export function pathSource(path: string, follow = false): Source {
  const isPipe = path === '-' || path === '/dev/stdin' || statsOf(path)?.isFile() === false;
  return {
    name: path,
    kind: isPipe ? 'pipe' : 'file',
    follows: follow && !isPipe,
    read: (selection, listeners) => readFrames(path, { ...selection, follow }, listeners),
  };
}
