import loadHighs from 'highs';

export const list = (length, make) => Array.from({ length }, (_, k) => make(k));
const total = (values) => Array.from(values).reduce((a, b) => a + b, 0);
export const cloud = (random, rows, dims, shift = 0) =>
  list(rows, () => list(dims, () => random.normal() + shift));
export const mean = (values, weights = list(values.length, () => 1)) =>
  total(weights.map((weight, k) => weight * values[k])) / total(weights);

const gaps = (u, v) => u.map((value, k) => Math.abs(value - v[k]));
export const GROUND = {
  euclidean: (u, v) => Math.hypot(...gaps(u, v)),
  manhattan: (u, v) => total(gaps(u, v)),
  chebyshev: (u, v) => Math.max(...gaps(u, v)),
  cosine: (u, v) =>
    Math.max(0, 1 - total(u.map((value, k) => value * v[k])) / Math.hypot(...u) / Math.hypot(...v)),
};

/** Whole masses that a plan on the finite costs can meet. Some are 0, some costs tie, and some are negative. */
export function randomTable(random, forbiddenShare) {
  const [n, m] = [1 + random.below(8), 1 + random.below(8)];
  const flows = list(n, (i) =>
    list(m, (j) => (i + j === 0 || random.below(3) === 0 ? 1 + random.below(5) : 0)),
  );
  const draw = [() => random.below(4), () => random.uniform(), () => random.normal()][random.below(3)];
  return {
    a: flows.map(total),
    b: list(m, (j) => total(flows.map((row) => row[j]))),
    cost: flows.map((row) =>
      row.map((flow) => (!flow && random.uniform() < forbiddenShare ? Infinity : draw())),
    ),
  };
}

export const allowedPairs = (cost) =>
  cost.flatMap((row, i) => row.map((price, j) => ({ i, j, price }))).filter(({ price }) => price < Infinity);

export function asArcs(cost) {
  const pairs = allowedPairs(cost).reverse();
  return {
    xRows: pairs.map(({ i }) => i),
    yRows: pairs.map(({ j }) => j),
    costs: pairs.map(({ price }) => price),
  };
}

const highs = await loadHighs();

export function highsCost({ a, b, cost }) {
  const pairs = allowedPairs(cost);
  const name = ({ i, j }) => `p${i}_${j}`;
  const constraints = (masses, end) =>
    masses.flatMap((mass, k) => {
      const terms = pairs.filter((pair) => pair[end] === k).map(name);
      return terms.length > 0 ? `${terms.join(' + ')} = ${mass}` : [];
    });
  const terms = pairs.map((pair) => `${pair.price < 0 ? '-' : '+'} ${Math.abs(pair.price)} ${name(pair)}`);
  const programme = [
    'Minimize',
    ...terms,
    'Subject To',
    ...constraints(a, 'i'),
    ...constraints(b, 'j'),
    'End',
  ];
  const { Status, ObjectiveValue } = highs.solve(programme.join('\n'));
  if (Status !== 'Optimal') throw new Error(Status);
  return ObjectiveValue;
}
