/** The share of a row's or a column's own sum that counts as rounding error. */
const NOISE = 1e-12;

/** A matrix, with zeros wherever a row's or a column's sum is to be 0, and the sums wanted. */
export interface Pattern {
  /** Row-major; only whether an entry is positive matters. */
  readonly entries: Float64Array;
  readonly rowSums: Float64Array;
  readonly columnSums: Float64Array;
}

/**
 * A maximum flow from rows to columns through the positive entries, by Dinic's method. Nodes are the rows and
 * then the columns. A row leads to the column of any positive entry, and a column back to rows that send it flow.
 */
export class Flow {
  readonly rows: number;
  readonly nodes: number;
  /** What each row has yet to send, and each column to receive. */
  readonly #lacking: Float64Array;
  /** Each node's distance from a row that has something left, or -1 if none leads to it. */
  readonly depth: Int32Array;
  readonly #entries: Float64Array;
  readonly #sums: Float64Array;
  readonly #flows: Float64Array;

  constructor({ entries, rowSums, columnSums }: Pattern) {
    this.rows = rowSums.length;
    this.nodes = this.rows + columnSums.length;
    this.#entries = entries;
    this.#sums = Float64Array.from([...rowSums, ...columnSums]);
    this.#lacking = this.#sums.slice();
    this.#flows = new Float64Array(entries.length);
    this.depth = new Int32Array(this.nodes);
    while (this.#measureDepths()) this.#saturate();
  }

  #lacks(node: number): boolean {
    return this.#lacking[node] > NOISE * this.#sums[node];
  }

  /** Rounding can leave a node with a tiny sum without flow. This lends it some, so that it keeps its entries. */
  linkIdleNodes(): void {
    const { rows, nodes } = this;
    for (let node = 0; node < nodes; node++) {
      if (this.#lacking[node] <= this.#sums[node] / 2) continue;
      for (let other = node < rows ? rows : 0; other < (node < rows ? nodes : rows); other++) {
        const entry = this.#entry(Math.min(node, other), Math.max(node, other));
        if (this.#entries[entry] > 0) this.#flows[entry] = Infinity;
      }
    }
  }

  /** The first node, numbered `least` or more, that `node` leads to; or -1. */
  next(node: number, least: number): number {
    const { rows, nodes } = this;
    if (node < rows) {
      const offset = this.#entry(node, 0);
      for (let to = Math.max(least, rows); to < nodes; to++) if (this.#entries[offset + to] > 0) return to;
      return -1;
    }
    for (let to = least; to < rows; to++) {
      const flow = this.#flows[this.#entry(to, node)];
      if (flow > 0 && flow > NOISE * Math.min(this.#sums[to], this.#sums[node])) return to;
    }
    return -1;
  }

  #entry(row: number, columnNode: number): number {
    return row * (this.nodes - this.rows) + columnNode - this.rows;
  }

  /** Whether any column with room was reached. */
  #measureDepths(): boolean {
    const depth = this.depth.fill(-1);
    const queue: number[] = [];
    for (let row = 0; row < this.rows; row++) if (this.#lacks(row)) queue.push(row);
    for (const row of queue) depth[row] = 0;
    for (const node of queue) {
      for (let to = this.next(node, 0); to >= 0; to = this.next(node, to + 1)) {
        if (depth[to] >= 0) continue;
        depth[to] = depth[node] + 1;
        queue.push(to);
      }
    }
    return queue.some((node) => node >= this.rows && this.#lacks(node));
  }

  /** Sends flow along paths of rising depth until none is left. */
  #saturate(): void {
    const { depth, rows } = this;
    const untried = new Int32Array(this.nodes);
    for (let start = 0; start < rows; start++) {
      const path = depth[start] === 0 ? [start] : [];
      while (path.length > 0 && this.#lacks(start)) {
        const node = path[path.length - 1];
        if (node >= rows && this.#lacks(node)) {
          this.#send(path);
          path.length = 1;
          continue;
        }
        let to = this.next(node, untried[node]);
        while (to >= 0 && depth[to] !== depth[node] + 1) to = this.next(node, to + 1);
        if (to >= 0) {
          untried[node] = to;
          path.push(to);
        } else {
          depth[node] = -1;
          path.pop();
        }
      }
    }
  }

  /** The path alternates between rows and columns, from a row to a column. */
  #send(path: readonly number[]): void {
    const [start, end] = [path[0], path[path.length - 1]];
    let amount = Math.min(this.#lacking[start], this.#lacking[end]);
    for (let k = 2; k < path.length; k += 2)
      amount = Math.min(amount, this.#flows[this.#entry(path[k], path[k - 1])]);
    for (let k = 0; k < path.length; k += 2) {
      this.#flows[this.#entry(path[k], path[k + 1])] += amount;
      if (k > 0) this.#flows[this.#entry(path[k], path[k - 1])] -= amount;
    }
    this.#lacking[start] -= amount;
    this.#lacking[end] -= amount;
  }
}
