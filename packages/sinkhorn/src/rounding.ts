import type { Transport } from './costs/costs.js';
import { padded, sinkhornKernels } from './kernels.js';

/** 1 for each pairing that may take mass, and 0 for the others. */
function allowedPairings({ costs, a, b, ceiling = Infinity }: Transport): Float64Array {
  const allowed = new Float64Array(a.length * b.length);
  sinkhornKernels.borrow((space) => {
    const writeRow = costs.open(space);
    const out = space.allocate(8 * padded(b.length));
    const row = space.f64(out, b.length);
    for (let i = 0; i < a.length; i++) {
      writeRow(i, out);
      for (let j = 0; j < b.length; j++) allowed[i * b.length + j] = Number(row[j] < ceiling);
    }
  });
  return allowed;
}

/** Sends what rows still hold to columns with room, wherever the pairing is allowed. */
function completePlan(plan: Float64Array, allowed: Float64Array, a: Float64Array, b: Float64Array): void {
  const [held, room] = [a.slice(), b.slice()];
  plan.forEach((mass, k) => {
    held[Math.floor(k / b.length)] -= mass;
    room[k % b.length] -= mass;
  });
  allowed.forEach((isAllowed, k) => {
    const [i, j] = [Math.floor(k / b.length), k % b.length];
    const mass = isAllowed * Math.max(0, Math.min(held[i], room[j]));
    plan[k] += mass;
    held[i] -= mass;
    room[j] -= mass;
  });
}

/** Gives a row-major plan with exact row sums exact column sums too, in place. */
export function roundPlan(plan: Float64Array, transport: Transport): Float64Array {
  const { a, b } = transport;
  const sums = new Float64Array(b.length);
  for (let k = 0; k < plan.length; k++) sums[k % b.length] += plan[k];
  const factors = sums.map((sum, j) => (sum > b[j] ? b[j] / sum : 1));
  for (let k = 0; k < plan.length; k++) plan[k] *= factors[k % b.length];
  completePlan(plan, allowedPairings(transport), a, b);
  return plan;
}
