/** Masses have only so many digits: an error below this share of a point's own mass is no error. */
export const MASS_NOISE = 2 ** -48;

/** What each point lacks of its `wanted` mass, given the entries that end at it. Negative for a surplus. */
export function deficits(wanted: Float64Array, ends: Int32Array, masses: Float64Array): Float64Array {
  const lacking = wanted.slice();
  const roundedAway = new Float64Array(wanted.length);
  for (let k = 0; k < masses.length; k++) {
    const before = lacking[ends[k]];
    const after = (lacking[ends[k]] = before - masses[k]);
    const taken = before - after;
    roundedAway[ends[k]] += before - (after + taken) + (taken - masses[k]);
  }
  return lacking.map((lack, point) => (Number.isFinite(lack) ? lack + roundedAway[point] : lack));
}

/** Scales down, in place, the entries of each point that has a surplus. */
export function removeSurplus(wanted: Float64Array, ends: Int32Array, masses: Float64Array): void {
  const factors = deficits(wanted, ends, masses).map((deficit, point) =>
    -deficit > MASS_NOISE * wanted[point] ? wanted[point] / (wanted[point] - deficit) : 1,
  );
  for (let k = 0; k < masses.length; k++) masses[k] *= factors[ends[k]];
}
