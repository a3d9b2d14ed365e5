import type { Matrix } from '@mongeflow/base';
import { type SparsePlan, wasserstein } from '@mongeflow/core-lp';
import { flow, type FlowStep } from '@mongeflow/gsw';
import { centred, shape, type ShapeName } from '../src/shapes.js';
import type { Distance } from './distances.js';

export type Side = 'source' | 'target';
export type Point = readonly [x: number, y: number];

export interface Snapshot extends Record<Side, Matrix> {
  readonly plan: SparsePlan;
  readonly exact: number;
  readonly chosen: number;
  readonly step: number;
}

/** The scene reaches this far from the origin, across and up. */
export const EXTENT: Point = [4, 2];

const ROWS = 250;
const HOMES: Record<Side, Point> = { source: [-2, 0], target: [2, 0] };

const shifted = (cloud: Matrix, by: Point): Matrix => ({
  ...cloud,
  data: cloud.data.map((value, i) => value + by[i % 2]),
});

const meanOf = ({ data, rows }: Matrix, axis: number): number =>
  data.reduce((sum, value, i) => (i % 2 === axis ? sum + value : sum), 0) / rows;

const cloudOf = (side: Side, name: ShapeName): Matrix =>
  shifted(centred(shape(name, ROWS, side === 'source' ? 0 : 1)), HOMES[side]);

/** Two clouds, and the flow of one towards the other. */
export class Scene {
  readonly #clouds: Record<Side, Matrix>;
  #distance: Distance;
  #step = 0;
  /** Dropped at any change, and begun again from the clouds as they then are. */
  #flow?: Iterator<FlowStep<ReturnType<Distance['loss']>>>;
  #chosen = 0;

  constructor(source: ShapeName, target: ShapeName, distance: Distance) {
    this.#clouds = { source: cloudOf('source', source), target: cloudOf('target', target) };
    this.#distance = distance;
  }

  setShape(side: Side, name: ShapeName): void {
    this.#clouds[side] = cloudOf(side, name);
    this.#step = 0;
    this.#flow = undefined;
  }

  setDistance(distance: Distance): void {
    this.#distance = distance;
    this.#flow = undefined;
  }

  /** Moves a cloud, as far as its middle stays in view. */
  move(side: Side, by: Point): void {
    const [across, up] = EXTENT.map((limit, axis) => {
      const mean = meanOf(this.#clouds[side], axis);
      return Math.max(-limit, Math.min(limit, mean + by[axis])) - mean;
    });
    this.#clouds[side] = shifted(this.#clouds[side], [across, up]);
    this.#flow = undefined;
  }

  sideNearest([x, y]: Point): Side {
    const gapTo = ({ data, rows }: Matrix): number =>
      Math.min(...Array.from({ length: rows }, (_, i) => Math.hypot(data[2 * i] - x, data[2 * i + 1] - y)));
    return gapTo(this.#clouds.source) < gapTo(this.#clouds.target) ? 'source' : 'target';
  }

  /** Measures the clouds, after one step of the flow if `advance` is set. */
  measure(advance: boolean): Snapshot {
    if (!this.#flow) {
      const options = { ...this.#distance, optimiser: 'descent', steps: Infinity, seed: this.#step } as const;
      this.#flow = flow(this.#clouds.source, this.#clouds.target, options);
      this.#take(this.#flow.next().value);
    }
    if (advance) {
      this.#take(this.#flow.next().value);
      this.#step++;
    }
    const { plan, distance } = wasserstein(this.#clouds.source, this.#clouds.target);
    return { ...this.#clouds, plan, exact: distance, chosen: this.#chosen, step: this.#step };
  }

  #take({ points, result }: FlowStep<ReturnType<Distance['loss']>>): void {
    this.#clouds.source = points;
    this.#chosen = result.distance;
  }
}
