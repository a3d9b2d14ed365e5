import { describeValue, MongeflowError } from './errors.js';
import { asDoubles, type Numbers } from './numbers.js';
import { isList, type Matrix, readShape, type Samples } from './samples.js';
import { readWeights } from './weights.js';

/** Room for masses that were rounded to single precision. */
const TOTALS_TOLERANCE = 1e-6;

/** Checked masses, not normalised. The values are a copy. */
export interface Masses {
  readonly values: Float64Array;
  readonly total: number;
}

/** A sum that carries its rounding errors along, so that its accuracy does not fall with the number of terms. */
export function accurateSum(values: ArrayLike<number>): number {
  let total = 0;
  let lost = 0;
  for (let i = 0; i < values.length; i++) {
    const next = total + values[i];
    const taken = next - total;
    lost += total - (next - taken) + (values[i] - taken);
    total = next;
  }
  return Number.isFinite(total) ? total + lost : total;
}

/** Checks a list of non-negative masses with a positive, finite total. */
export function readMasses(given: Numbers, name: string): Masses {
  const masses = asDoubles(given, 'invalid-weights', (i) => `${name}[${i}]`);
  if (!isList(masses) || masses.length === 0) {
    const found = isList(masses) ? 'empty' : describeValue(masses);
    throw new MongeflowError('invalid-weights', `${name} is ${found}; expected a list of masses`);
  }
  readWeights(masses, masses.length, name);
  const values = Float64Array.from(masses);
  const total = accurateSum(values);
  if (total === Infinity) {
    throw new MongeflowError('out-of-range', `the total of ${name} overflows; expected a finite total`);
  }
  return { values, total };
}

/** The `a` and `b` of `f(a, b, cost)`: their totals must agree, and `b` is rescaled to the total of `a`. */
export function readBalancedMasses(
  a: Numbers,
  b: Numbers,
  [aName, bName]: readonly string[] = ['a', 'b'],
): { a: Float64Array; b: Float64Array; total: number } {
  const [from, to] = [readMasses(a, aName), readMasses(b, bName)];
  const factor = from.total / to.total;
  if (Math.abs(from.total - to.total) > TOTALS_TOLERANCE * Math.max(from.total, to.total)) {
    throw new MongeflowError(
      'invalid-weights',
      `${aName} totals ${from.total} and ${bName} totals ${to.total}; expected the same total, to within ${TOTALS_TOLERANCE} of it`,
    );
  }
  return { a: from.values, b: to.values.map((mass) => mass * factor), total: from.total };
}

export function invalidCost(value: unknown, place: string): MongeflowError {
  return new MongeflowError(
    'invalid-cost',
    `cost has ${describeValue(value)} at ${place}; expected a finite number, or Infinity to forbid the pairing`,
  );
}

/** Checks a matrix of finite costs and `Infinity`. `Float64Array` data is shared with the caller: do not write to it. */
export function readCostMatrix(cost: Samples, rows: number, columns: number): Matrix {
  const matrix = readShape(cost, 'cost');
  if (matrix.rows !== rows || matrix.dims !== columns) {
    throw new MongeflowError(
      'dimension-mismatch',
      `cost is ${matrix.rows} x ${matrix.dims}; expected ${rows} x ${columns}, a row for each mass in a and a column for each in b`,
    );
  }
  const { data } = matrix;
  for (let k = 0; k < data.length; k++) {
    if (!(data[k] > -Infinity))
      throw invalidCost(data[k], `row ${Math.floor(k / columns)}, column ${k % columns}`);
  }
  return matrix;
}
