import type { Matrix } from '@mongeflow/base';
import type { ComparisonContent } from '@mongeflow/dashboard';
import type { SolvedPlan } from '../exact-plan.js';
import { formatCount } from '../output/text.js';
import { orderAlongMainAxis } from './main-axis.js';

const MOST_BANDS = 100;
/** A cell's cost is the mean over so many rows of each side, at most. */
const ROWS_AVERAGED = 8;
const LARGEST_COST = 1e300;

/** One side's rows, cut into the rows or the columns of a heat map. */
interface Bands {
  readonly rowsEach: number;
  readonly bandOf: Int32Array;
  /** The rows that stand for each band, with their shares of it. */
  readonly delegates: { readonly point: Float64Array; readonly share: number }[][];
}

function bandsOf({ data, dims, rows }: Matrix, order: readonly number[], weights?: Float64Array): Bands {
  const rowsEach = Math.ceil(rows / MOST_BANDS);
  const bandOf = new Int32Array(rows);
  order.forEach((row, place) => (bandOf[row] = Math.floor(place / rowsEach)));
  const delegates = Array.from({ length: Math.ceil(rows / rowsEach) }, (_, band) => {
    const members = order.slice(band * rowsEach, (band + 1) * rowsEach);
    const count = Math.min(members.length, ROWS_AVERAGED);
    const chosen = Array.from(
      { length: count },
      (_, i) => members[Math.floor(((i + 0.5) * members.length) / count)],
    );
    const total = chosen.reduce((sum, row) => sum + (weights?.[row] ?? 0), 0);
    return chosen.map((row) => ({
      point: data.subarray(row * dims, (row + 1) * dims),
      share: weights && total > 0 ? weights[row] / total : 1 / count,
    }));
  });
  return { rowsEach, bandOf, delegates };
}

function meanCost(from: Bands['delegates'][number], to: Bands['delegates'][number], p: number): number {
  let mean = 0;
  for (const a of from)
    for (const b of to) {
      let squares = 0;
      for (let k = 0; k < a.point.length; k++) squares += (a.point[k] - b.point[k]) ** 2;
      mean += a.share * b.share * Math.min(squares ** (p / 2), 2 * LARGEST_COST);
    }
  return Math.min(mean, LARGEST_COST);
}

function noteOn({ x, y, p, isSampled }: SolvedPlan, from: Bands, to: Bands, cost: number[]): string {
  const widest = Math.max(from.rowsEach, to.rowsEach);
  return [
    `The exact plan${isSampled ? `, on a seeded subsample of ${formatCount(x.rows)} and ${formatCount(y.rows)} rows` : ''}.`,
    `Both sides are sorted ${x.dims === 1 ? 'by value' : 'along their first principal component'}.`,
    `A cost is a distance to the power ${p}.`,
    widest > 1 &&
      `A cell pools ${formatCount(from.rowsEach)} by ${formatCount(to.rowsEach)} rows, and shows the mass moved between them and their mean cost${widest > ROWS_AVERAGED ? `, taken over up to ${ROWS_AVERAGED} of each` : ''}.`,
    cost.includes(LARGEST_COST) && `Costs above ${LARGEST_COST} are drawn as that.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** The costs and the plan as two heat maps, with the same rows and columns. */
export function transportMaps(solved: SolvedPlan): NonNullable<ComparisonContent['transport']> {
  const { x, y, xWeights, yWeights, p, plan } = solved;
  const [xOrder, yOrder] = orderAlongMainAxis([x, y]);
  const [from, to] = [bandsOf(x, xOrder, xWeights), bandsOf(y, yOrder, yWeights)];
  const shape = { rows: from.delegates.length, columns: to.delegates.length };
  const cost = from.delegates.flatMap((a) => to.delegates.map((b) => meanCost(a, b, p)));
  const moved = new Float64Array(cost.length);
  plan.masses.forEach((mass, k) => {
    moved[from.bandOf[plan.xRows[k]] * shape.columns + to.bandOf[plan.yRows[k]]] += mass;
  });
  return {
    cost: { ...shape, values: cost },
    plan: { ...shape, values: moved },
    note: noteOn(solved, from, to, cost),
  };
}
