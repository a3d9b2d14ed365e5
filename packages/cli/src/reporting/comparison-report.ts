import type { ComparisonContent } from '@mongeflow/dashboard';
import { type ExactPlan, exactPlan, type Points } from '../exact-plan.js';
import type { MethodFlags } from '../methods.js';
import { transportMaps } from './transport-maps.js';

/** Enough for a picture, and solved in about a second. */
const DRAWN_SIZE = { rows: 2000 };

/** The page of `compare --report`. It draws the plan of `--plan` or `--certificate`, where there is one. */
export async function comparisonPage(
  [a, b]: readonly (Points & { readonly name: string })[],
  result: ComparisonContent['result'],
  flags: MethodFlags,
  exact?: ExactPlan,
): Promise<string> {
  const { comparisonReport } = await import('@mongeflow/dashboard');
  const { solved } = exact ?? (await exactPlan(a, b, flags, DRAWN_SIZE));
  const [reference, current] = [a, b].map(({ name, points }) => ({ name, rows: points.rows }));
  return comparisonReport({ reference, current, result, transport: transportMaps(solved) });
}
