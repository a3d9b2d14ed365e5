import type { Comparison, Status } from '@mongeflow/base';
import { EXACT_LIMITS } from '@mongeflow/core-lp';
import { trackWasserstein } from '@mongeflow/core-lp/rx';
import { trackGsw, trackMaxGsw } from '@mongeflow/gsw/rx';
import { subsample } from '@mongeflow/pipeline';
import { trackMaxSliced, trackSliced } from '@mongeflow/radon-slicing/rx';
import { map, type OperatorFunction, pipe } from 'rxjs';

export interface MethodFlags {
  readonly method?: MethodName[];
  readonly p?: number;
  readonly slices?: number;
  readonly seed?: number;
}

/** What the command prints of a method's result. */
export interface Estimate {
  readonly distance: number;
  readonly standardError?: number;
  readonly status?: Status;
  readonly slicer?: object;
  /** The rows that were used, where either side had too many. */
  readonly sampled?: { readonly reference: number; readonly current: number };
}

type Method = (flags: MethodFlags) => OperatorFunction<Comparison, Estimate>;

const METHODS = {
  exact: ({ p, seed }) =>
    subsample({ rows: EXACT_LIMITS.rows, pairs: EXACT_LIMITS.pairs, seed }, trackWasserstein({ p, seed })),
  sliced: ({ p, seed, slices }) => trackSliced({ p, seed, slices }),
  'max-sliced': ({ p, seed }) => trackMaxSliced({ p, seed }),
  gsw: ({ p, seed, slices }) => trackGsw({ p, seed, slices }),
  'max-gsw': ({ p, seed }) => trackMaxGsw({ p, seed }),
} satisfies Record<string, Method>;

export type MethodName = 'exact' | 'sliced' | 'max-sliced' | 'gsw' | 'max-gsw';
export const METHOD_NAMES = Object.keys(METHODS) as MethodName[];
export const DEFAULT_METHODS: readonly MethodName[] = ['exact', 'sliced', 'max-gsw'];

function printedPart({ distance, standardError, status, slicer, sampled }: Estimate): Estimate {
  return { distance, standardError, status, slicer, sampled };
}

export function trackersFor(flags: MethodFlags): Record<string, OperatorFunction<Comparison, Estimate>> {
  return Object.fromEntries(
    (flags.method ?? DEFAULT_METHODS).map((name) => [
      name,
      pipe((METHODS[name] as Method)(flags), map(printedPart)),
    ]),
  );
}
