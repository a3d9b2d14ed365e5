/** The lower triangular L of a positive definite L L', which grows and shrinks by its last rows. */
export class Cholesky {
  readonly #rows: Float64Array[] = [];

  get size(): number {
    return this.#rows.length;
  }

  /** Takes the matrix's next row, up to its diagonal, unless that would leave it not positive definite. */
  append(entries: Float64Array): boolean {
    const { size } = this;
    const row = this.forward(entries.subarray(0, size + 1));
    let pivot = row[size];
    for (let k = 0; k < size; k++) pivot -= row[k] * row[k];
    if (!(pivot > 0)) return false;
    row[size] = Math.sqrt(pivot);
    this.#rows.push(row);
    return true;
  }

  truncate(size: number): void {
    this.#rows.length = size;
  }

  /** Solves L x = values. */
  forward(values: Float64Array): Float64Array {
    const x = values.slice();
    this.#rows.forEach((row, i) => {
      let rest = x[i];
      for (let k = 0; k < i; k++) rest -= row[k] * x[k];
      x[i] = rest / row[i];
    });
    return x;
  }

  /** Solves L L' x = values. */
  solve(values: Float64Array): Float64Array {
    const x = this.forward(values);
    for (let i = this.size - 1; i >= 0; i--) {
      const row = this.#rows[i];
      x[i] /= row[i];
      for (let k = 0; k < i; k++) x[k] -= row[k] * x[i];
    }
    return x;
  }
}
