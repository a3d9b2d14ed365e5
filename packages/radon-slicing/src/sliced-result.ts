/** With fewer slices, their spread is itself too uncertain to report. */
const FEWEST_FOR_ERROR = 8;

/** A distance that averages over slices. */
export interface SlicedResult {
  /** The p-th root of `cost`. It stays right where `cost` overflows or underflows. */
  readonly distance: number;
  /** The mean over slices of the 1-D cost. */
  readonly cost: number;
  /**
   * How much `distance` varies from one seed to another: the error of using few directions, not that of having
   * few rows. Absent with given directions, or with fewer than 8 slices.
   */
  readonly standardError?: number;
}

/** The jackknife's error of mean(costs)^(1/p). Unlike a linearisation, it holds up where a few slices dominate. */
function jackknifeError(distances: Float64Array, costs: Float64Array, total: number, p: number): number {
  const count = costs.length;
  const top = costs.indexOf(1);
  const estimates = costs.map((cost) => ((total - cost) / (count - 1)) ** (1 / p));
  // Subtracting the largest cost from the total could leave nothing but rounding.
  estimates[top] =
    averageSlices(
      distances.filter((_, s) => s !== top),
      p,
      false,
    ).distance / distances[top];
  const mean = estimates.reduce((sum, estimate) => sum + estimate) / count;
  const squares = estimates.reduce((sum, estimate) => sum + (estimate - mean) ** 2, 0);
  return distances[top] * Math.sqrt((squares * (count - 1)) / count);
}

/** Combines the slices' own distances. `random` says that their directions were drawn independently. */
export function averageSlices(distances: Float64Array, p: number, random: boolean): SlicedResult {
  const hasError = random && distances.length >= FEWEST_FOR_ERROR;
  const largest = distances.reduce((most, distance) => Math.max(most, distance));
  if (largest === 0) return { distance: 0, cost: 0, ...(hasError && { standardError: 0 }) };
  const costs = distances.map((distance) => (distance / largest) ** p);
  const total = costs.reduce((sum, cost) => sum + cost);
  const distance = largest * (total / costs.length) ** (1 / p);
  return {
    distance,
    cost: distance ** p,
    ...(hasError && { standardError: jackknifeError(distances, costs, total, p) }),
  };
}
