/** A smaller share of the mass is rounding. Moved across empty bins, it would dominate a high order. */
const LEAST_MASS = 1e-13;

/** The share of the mass that lies before each edge. */
function cumulate(masses: Float64Array): Float64Array {
  const shares = new Float64Array(masses.length + 1);
  for (let bin = 0; bin < masses.length; bin++) shares[bin + 1] = shares[bin] + Math.max(0, masses[bin]);
  const total = shares[masses.length];
  for (let edge = 1; edge < shares.length; edge++) shares[edge] /= total;
  return shares;
}

/** The mean of |gap|^p, as the gap goes steadily from `from` to `to`. */
function meanPower(from: number, to: number, p: number): number {
  if (p === 2) return (from * from + from * to + to * to) / 3;
  const high = Math.max(Math.abs(from), Math.abs(to));
  const change = Math.abs(to - from) / high;
  if (!(change > 0)) return high ** p;
  const swept = change < 1 ? -Math.expm1((p + 1) * Math.log1p(-change)) : 1 + (change - 1) ** (p + 1);
  return (high ** p * swept) / ((p + 1) * change);
}

/**
 * W_p between two histograms on the same unit bins, each scaled to total 1 and uniform within a bin. Both
 * quantile functions are then piecewise linear, and their gap is integrated exactly.
 */
export function histogramDistance(xMasses: Float64Array, yMasses: Float64Array, p: number): number {
  const [x, y] = [cumulate(xMasses), cumulate(yMasses)];
  const [masses, firstGaps, lastGaps]: number[][] = [[], [], []];
  let largest = 0;
  for (let i = 0, j = 0, from = 0; from < 1;) {
    const to = Math.min(x[i + 1], y[j + 1]);
    if (to - from > LEAST_MASS) {
      const [xMass, yMass] = [x[i + 1] - x[i], y[j + 1] - y[j]];
      const first = i - j + ((from - x[i]) / xMass - (from - y[j]) / yMass);
      const last = i - j + ((to - x[i]) / xMass - (to - y[j]) / yMass);
      masses.push(to - from);
      firstGaps.push(first);
      lastGaps.push(last);
      largest = Math.max(largest, Math.abs(first), Math.abs(last));
    }
    if (x[i + 1] === to) i++;
    if (y[j + 1] === to) j++;
    from = to;
  }
  if (largest === 0) return 0;
  const cost = masses.reduce(
    (sum, mass, k) => sum + mass * meanPower(firstGaps[k] / largest, lastGaps[k] / largest, p),
    0,
  );
  return largest * cost ** (1 / p);
}
