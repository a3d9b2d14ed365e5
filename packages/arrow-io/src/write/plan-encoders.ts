import { makeTable } from 'apache-arrow';
import { joinBytes } from '../bytes/byte-reader.js';
import { IpcEncoder, type WriteOptions } from './ipc-encoder.js';

/** A transport plan's entries, as exact solvers give them: `masses[k]` moves from `xRows[k]` to `yRows[k]`. */
export interface WritablePlan {
  readonly xRows: Int32Array;
  readonly yRows: Int32Array;
  readonly masses: Float64Array;
}

function asArrow({ xRows, yRows, masses }: WritablePlan, options: WriteOptions): Uint8Array {
  const encoder = new IpcEncoder(options);
  return joinBytes([
    encoder.encode(makeTable({ source: xRows, target: yRows, mass: masses })),
    encoder.end(),
  ]);
}

function asCsv({ xRows, yRows, masses }: WritablePlan): string {
  return `source,target,mass\n${Array.from(masses, (mass, k) => `${xRows[k]},${yRows[k]},${mass}\n`).join('')}`;
}

/** By the file's extension. */
export const PLAN_ENCODERS: Record<string, ((plan: WritablePlan) => Uint8Array | string) | undefined> = {
  '.csv': asCsv,
  '.arrow': (plan) => asArrow(plan, { format: 'file' }),
  '.feather': (plan) => asArrow(plan, { format: 'file' }),
  '.arrows': (plan) => asArrow(plan, { format: 'stream' }),
};
