import type { Matrix } from '@mongeflow/base';
import {
  innerProduct,
  robustCentre,
  rowsWithMass,
  type SliceFunction,
  type Slicing,
} from '@mongeflow/radon-slicing/internal';
import { circularSlicing, circularValues } from './circular.js';
import { countMonomials, monomials, rangeCheck } from './polynomial.js';
import type { Slicer } from './slicer.js';

/** How the engine and the maximiser compute one slicer against one reference. */
export interface SliceMethod {
  /** The values of g, for many fixed directions. */
  readonly sliceFunction: SliceFunction;
  /** The rows that the maximiser is given. */
  lift(samples: Matrix): Matrix;
  /** The values and derivatives of g on lifted rows, unless it is linear in them. */
  readonly slicing?: Slicing;
  /** Refuses samples that cannot be compared with the reference within the range of a float. */
  check?(samples: Matrix, weights?: Float64Array): void;
}

export function sliceMethod(slicer: Slicer, reference: Matrix, weights?: Float64Array): SliceMethod {
  switch (slicer.kind) {
    case 'linear':
      return { sliceFunction: innerProduct(reference.dims), lift: (samples) => samples };
    case 'circular':
      return {
        sliceFunction: circularValues(slicer.radius, robustCentre(rowsWithMass(reference, weights).samples)),
        lift: (samples) => samples,
        slicing: circularSlicing(slicer.radius),
      };
    case 'polynomial': {
      const lift = (samples: Matrix): Matrix => monomials(samples, slicer.degree);
      const dims = countMonomials(reference.dims, slicer.degree);
      return {
        sliceFunction: { dims, features: lift },
        lift,
        check: rangeCheck(reference, weights, slicer.degree),
      };
    }
  }
}
