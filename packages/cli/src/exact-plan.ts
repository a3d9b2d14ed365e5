import { type Comparison, type Matrix, MongeflowError } from '@mongeflow/base';
import { selectRows } from '@mongeflow/base/internal';
import { wasserstein, type WassersteinResult } from '@mongeflow/core-lp';
import { type Certificate, wassersteinDual } from '@mongeflow/dual';
import type { WritablePlan } from '@mongeflow/arrow-io/node';
import { subsample } from '@mongeflow/pipeline';
import { subsampleWeighted } from '@mongeflow/pipeline/internal';
import { identity, lastValueFrom, of } from 'rxjs';
import { type Estimate, EXACT_SIZE, type MethodFlags, methodsOf } from './methods.js';

/** An encoded input. Without `rowNumbers`, its rows are all there. */
export interface Points {
  readonly points: Matrix;
  readonly weights?: Float64Array;
  readonly rowNumbers?: readonly number[];
}

/** Bounds are on the cost: the distance to the power `p`. */
export type PrintedCertificate = Certificate & { readonly method: string; readonly p: number };

/** A plan between the rows that were solved for. */
export interface SolvedPlan extends Omit<Chosen, 'sampled'> {
  readonly p: number;
  readonly plan: WassersteinResult['plan'];
  readonly isSampled: boolean;
}

type Size = Partial<typeof EXACT_SIZE> & { readonly rows: number };

export interface ExactPlan {
  readonly method: 'exact' | 'dual';
  readonly estimate: Estimate;
  /** Between the inputs' own rows. */
  readonly plan: WritablePlan;
  readonly solved: SolvedPlan;
  certify(): PrintedCertificate;
}

type PlanFlags = MethodFlags & { readonly certificate?: boolean };

interface Chosen extends Pick<Estimate, 'sampled'> {
  readonly x: Matrix;
  readonly y: Matrix;
  readonly xWeights?: Float64Array;
  readonly yWeights?: Float64Array;
}

/** A subsample does not depend on the rows' values, so that of their positions says which rows it keeps. */
async function choosePositions(
  a: Points,
  b: Points,
  { seed, certificate }: PlanFlags,
  size: Size,
): Promise<Chosen> {
  const [x, y] = [a, b].map(({ points: { rows } }) => ({
    data: new Float64Array(rows).map((_, row) => row),
    dims: 1,
    rows,
  }));
  // A certificate reads every pair, even on a line.
  const isSorted = a.points.dims === 1 && !certificate;
  const limits = { ...size, oneColumnRows: isSorted ? size.oneColumnRows : undefined, seed };
  if (a.weights && b.weights)
    return subsampleWeighted({ x, y, xWeights: a.weights, yWeights: b.weights }, limits);
  const whole: Comparison = { rows: [0, y.rows], reference: x, samples: y };
  const { reference, samples, sampled } = await lastValueFrom(
    of(whole).pipe(subsample<Comparison>(limits, identity)),
  );
  return { x: reference, y: samples, sampled };
}

function inputRows(rows: Int32Array, positions: Matrix, { rowNumbers }: Points): Int32Array {
  return rows.map((row) => rowNumbers?.[positions.data[row]] ?? positions.data[row]);
}

function requireFiniteCost({ cost, potentials: { f, g } }: WassersteinResult, p: number): void {
  if (Number.isFinite(cost) && f.every(Number.isFinite) && g.every(Number.isFinite)) return;
  throw new MongeflowError(
    'out-of-range',
    `distances to the power ${p} overflow, so --certificate cannot check them; expected a lower --p`,
  );
}

/** Solves as `exact` does, or as `dual` does where only that was asked for, and keeps the plan. */
export async function exactPlan(
  a: Points,
  b: Points,
  flags: PlanFlags,
  size: Size = EXACT_SIZE,
): Promise<ExactPlan> {
  const methods = methodsOf(flags);
  const method = methods.includes('dual') && !methods.includes('exact') ? 'dual' : 'exact';
  const p = method === 'dual' ? 1 : (flags.p ?? 2);
  const { x: xKept, y: yKept, xWeights, yWeights, sampled } = await choosePositions(a, b, flags, size);
  const [x, y] = [selectRows(a.points, xKept.data), selectRows(b.points, yKept.data)];
  const options = { p, xWeights, yWeights };
  const solved = wasserstein(x, y, options);
  const { xRows, yRows, masses } = solved.plan;
  return {
    method,
    estimate: { distance: solved.distance, status: solved.status, sampled },
    plan: { xRows: inputRows(xRows, xKept, a), yRows: inputRows(yRows, yKept, b), masses },
    solved: { x, y, ...options, plan: solved.plan, isSampled: sampled !== undefined },
    certify() {
      requireFiniteCost(solved, p);
      return { method, p, ...wassersteinDual(x, y, options).certify(solved) };
    },
  };
}
