import type { Matrix } from '@mongeflow/base';
import { inFours, roomFor, slicingKernels } from './kernels.js';
import { makeProjector } from './projector.js';
import { innerProduct } from './slicer.js';

/** Sets `out[s * rows.rows + i]` to <row i - centre, vector s>, for slicers that bend an inner product. */
export function innerProducts(rows: Matrix, centre: Float64Array, vectors: Matrix, out: Float64Array): void {
  slicingKernels.borrow((space) => {
    const { dims } = rows;
    const projector = makeProjector(space, innerProduct(dims), vectors, { data: centre, dims, rows: 1 });
    const stride = roomFor(rows.rows);
    const values = space.allocate(inFours(vectors.rows) * stride);
    projector.writerOf(rows, 'the samples')(0, vectors.rows, values, stride);
    for (let s = 0; s < vectors.rows; s++) out.set(space.f64(values + s * stride, rows.rows), s * rows.rows);
  });
}
