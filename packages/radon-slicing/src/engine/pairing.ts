import { roomFor, type SlicingSpace } from './kernels.js';

/** Between these, a sum of squares has lost nothing to overflow or underflow. */
const LEAST_SAFE_COST = 1e-280;
const MOST_SAFE_COST = 1e300;

/** The layout of one side's sorted slices. */
export interface Side {
  readonly rows: number;
  /** How far the weights lie after the values; 0 where they are uniform. */
  readonly weightsOffset: number;
}

/** The 1-D distance between a sorted slice of x and one of y, by pairing equal quantiles. */
export class Pairing {
  readonly #space: SlicingSpace;
  readonly #x: Side;
  readonly #y: Side;
  readonly #p: number;
  readonly #gaps: number;
  readonly #masses: number;
  /** The pieces' places where both sides are uniform, or else the weights of the side that is. */
  readonly #table: number;
  #pieces = 0;
  readonly #summarises: boolean;
  /** For each kept slice, its parts' middle values and then their shifts. */
  readonly #means: number;
  /** Each kept slice's share of the cost that lies within its parts; NaN until it is known. */
  readonly #scatters: Float64Array;

  /** `keptSlices` says for how many slices of x, which then must not change, summaries are kept. */
  constructor(space: SlicingSpace, x: Side, y: Side, p: number, keptSlices = 0) {
    this.#space = space;
    this.#x = x;
    this.#y = y;
    this.#p = p;
    const bytes = roomFor(x.rows + y.rows);
    this.#gaps = space.allocate(bytes);
    this.#masses = space.allocate(bytes);
    this.#table = space.allocate(bytes);
    if (!x.weightsOffset !== !y.weightsOffset) {
      const { rows } = x.weightsOffset ? y : x;
      space.f64(this.#table, rows).fill(1 / rows);
    }
    this.#summarises = p === 2 && !x.weightsOffset && !y.weightsOffset && x.rows > y.rows;
    this.#means = this.#summarises ? space.allocate(Math.max(keptSlices, 1) * 2 * roomFor(y.rows)) : 0;
    this.#scatters = new Float64Array(keptSlices).fill(NaN);
  }

  /** `slice` numbers the slice of x, where summaries are kept. */
  distance(x: number, y: number, slice?: number): number {
    if (this.#x.weightsOffset || this.#y.weightsOffset) return this.#weightedDistance(x, y);
    const cost = this.#quickCost(x, y, slice);
    return cost > LEAST_SAFE_COST && cost < MOST_SAFE_COST ? Math.sqrt(cost) : this.#uniformDistance(x, y);
  }

  /** The cost for p = 2 in one pass over y, or NaN where there is no such short cut. */
  #quickCost(x: number, y: number, slice: number | undefined): number {
    const { kernels } = this.#space;
    const { rows } = this.#y;
    if (this.#p === 2 && this.#x.rows === rows) return kernels.meanSquaredGap(x, y, rows);
    if (!this.#summarises) return NaN;
    const middles = this.#means + (slice ?? 0) * 2 * roomFor(rows);
    const shifts = middles + roomFor(rows);
    let scatter = slice === undefined ? NaN : this.#scatters[slice];
    if (Number.isNaN(scatter)) scatter = kernels.summariseParts(x, this.#x.rows, rows, middles, shifts);
    if (slice !== undefined) this.#scatters[slice] = scatter;
    return scatter + kernels.meanSquaredPartGap(middles, shifts, y, rows);
  }

  #uniformDistance(x: number, y: number): number {
    const { kernels } = this.#space;
    this.#pieces ||= kernels.pairUniform(this.#x.rows, this.#y.rows, this.#table, this.#masses);
    if (this.#x.rows === this.#y.rows) kernels.subtract(x, y, this.#pieces, this.#gaps);
    else kernels.gatherGaps(x, y, this.#table, this.#pieces, this.#gaps);
    return kernels.powerMean(this.#gaps, this.#masses, this.#pieces, this.#p);
  }

  #weightedDistance(x: number, y: number): number {
    const { kernels } = this.#space;
    const xWeights = this.#x.weightsOffset ? x + this.#x.weightsOffset : this.#table;
    const yWeights = this.#y.weightsOffset ? y + this.#y.weightsOffset : this.#table;
    const pieces = kernels.pairWeighted(
      x,
      xWeights,
      this.#x.rows,
      y,
      yWeights,
      this.#y.rows,
      this.#gaps,
      this.#masses,
    );
    return kernels.powerMean(this.#gaps, this.#masses, pieces, this.#p);
  }
}
