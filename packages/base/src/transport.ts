/** How much mass moves from each row of `x` to each row of `y`. */
export interface Plan {
  /** The whole matrix: a row for each row of `x`, and a column for each row of `y`. */
  toDense(): number[][];
}

/** Dual variables in the units of `cost`: `f` has one for each row of `x`, and `g` for each row of `y`. */
export interface Potentials {
  readonly f: Float64Array;
  readonly g: Float64Array;
}
