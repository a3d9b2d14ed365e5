import type { Matrix } from '@mongeflow/base';
import type { Problem } from '@mongeflow/base/internal';
import { inFours, roomFor, slicingKernels, type SlicingSpace } from './kernels.js';
import { requireFewRows } from './limits.js';
import { Pairing } from './pairing.js';
import { makeProjector } from './projector.js';
import type { SliceFunction } from './slicer.js';
import { Sorter } from './sorter.js';
import { rowsWithMass, type WeightedRows } from './weighted-rows.js';

/** Slices at a time from packed rows: enough to pay for reading the rows from memory. */
const PACKED_BATCH = 16;
const MOST_PACKED_BYTES = 256 * 2 ** 20;
const MOST_BATCH_BYTES = 128 * 2 ** 20;

/** Makes the function from the addresses of one slice's unsorted values, of x and of y, to its distance. */
export function sliceComparer(
  space: SlicingSpace,
  x: WeightedRows,
  y: WeightedRows,
  p: number,
): (xValues: number, yValues: number) => number {
  requireFewRows(x.samples.rows + y.samples.rows);
  const scratch = space.allocate(space.kernels.sortScratchBytes(Math.max(x.samples.rows, y.samples.rows)));
  const xSorter = new Sorter(space, x.samples.rows, x.weights, scratch);
  const ySorter = new Sorter(space, y.samples.rows, y.weights, scratch);
  const xSorted = space.allocate(xSorter.sliceBytes);
  const ySorted = space.allocate(ySorter.sliceBytes);
  const pairing = new Pairing(space, xSorter, ySorter, p);
  return (xValues, yValues) => {
    xSorter.sort(xValues, xSorted);
    ySorter.sort(yValues, ySorted);
    return pairing.distance(xSorted, ySorted);
  };
}

/** Each slice's own 1-D distance between x and y. */
export function sliceDistances(
  problem: Omit<Problem, 'seed'>,
  directions: Matrix,
  slicer: SliceFunction,
): Float64Array {
  const x = rowsWithMass(problem.x, problem.xWeights);
  const y = rowsWithMass(problem.y, problem.yWeights);
  const slices = directions.rows;
  const xBytes = roomFor(x.samples.rows);
  const stride = xBytes + roomFor(y.samples.rows) + 64;
  return slicingKernels.borrow((space) => {
    const compare = sliceComparer(space, x, y, problem.p);
    const projector = makeProjector(space, slicer, directions, x.samples);
    // Hold whichever is smaller: the rows' features, or their values on all the slices.
    const packed =
      slicer.dims < slices && stride * slicer.dims <= MOST_PACKED_BYTES && projector.packedWriterOf;
    const batch = inFours(Math.min(slices, packed ? PACKED_BATCH : Infinity, MOST_BATCH_BYTES / stride));
    const values = space.allocate(batch * stride);
    const writerOf = packed || projector.writerOf;
    const writeX = writerOf(x.samples, 'x');
    const writeY = writerOf(y.samples, 'y');

    const distances = new Float64Array(slices);
    for (let first = 0; first < slices; first += batch) {
      const count = Math.min(batch, slices - first);
      writeX(first, count, values, stride);
      writeY(first, count, values + xBytes, stride);
      for (let s = 0; s < count; s++) {
        distances[first + s] = compare(values + s * stride, values + s * stride + xBytes);
      }
    }
    return distances;
  });
}
