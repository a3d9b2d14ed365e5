import type { Notice, RowRange } from '@mongeflow/base';
import type { Estimate } from './methods.js';

/** One line of `monitor --json`. */
export type MonitorRecord =
  | { readonly type: 'update'; readonly rows: RowRange; readonly estimates: Record<string, Estimate> }
  | ({ readonly type: 'notice' } & Notice)
  | { readonly type: 'summary'; readonly rows: number; readonly updates: number; readonly leftover: number };
