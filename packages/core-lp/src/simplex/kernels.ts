import { KernelModule, type Workspace } from '@mongeflow/base/internal';
import wasm from '../generated/simplex.js';

/** The exports of `assembly/simplex.kernels.ts`, where each is described. Arrays are addresses. */
interface SimplexKernels {
  bindCosts(
    rows: number,
    columns: number,
    dims: number,
    fold: number,
    power: number,
    cap: number,
    tile: number,
  ): void;
  bindTree(
    sources: number,
    nodes: number,
    root: number,
    parents: number,
    flows: number,
    potentials: number,
    links: number,
    costs: number,
  ): void;
  bindPaths(fromSource: number, fromSink: number): void;
  bindSweep(entries: number, length: number, prices: number, cutoffs: number): void;
  bindCandidates(list: number, room: number): void;
  bindScreen(rows: number, columns: number, scratch: number): void;
  beginSweep(isFirst: boolean, nearness: number): void;
  sweepSources(start: number, end: number): void;
  transformRows(start: number, end: number, columns: number, given: number, out: number): void;
  adoptShortlists(keepFactor: number): number;
  buildFirstTree(remaining: number, penaltyFactor: number): void;
  raisePenalty(factor: number): void;
  removeStandIns(): void;
  rewindPricing(): void;
  pivotBatch(most: number, blockSize: number): number;
  canImprove(): number;
  refreshPotentials(): number;
}

export type SimplexWorkspace = Workspace<SimplexKernels>;

export const simplexModule = new KernelModule<SimplexKernels>(wasm);

/** Rows for one kernel call: short calls let V8 swap in optimised code early. */
export const ROWS_PER_CALL = 64;
