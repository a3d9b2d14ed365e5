import { MongeflowError } from '@mongeflow/base';
import { invalidOption, readChoice, readCount, requireKnownOptions } from '@mongeflow/base/internal';

/** g(x, t) = ⟨x, t⟩, which gives the ordinary sliced distances. */
export interface LinearSlicer {
  readonly kind: 'linear';
}

/** g(x, t) = |x − radius · t|. As the radius grows past the data, it approaches the linear slicer. */
export interface CircularSlicer {
  readonly kind: 'circular';
  /** Positive, in the units of the samples. */
  readonly radius: number;
}

/**
 * g(x, t) = Σ tₖ mₖ(x), over the monomials of exactly this degree, without multinomial factors and in
 * lexicographic order: x₀³, x₀²x₁, x₀x₁², x₁³. A direction has one entry for each monomial.
 */
export interface PolynomialSlicer {
  readonly kind: 'polynomial';
  /** Odd, since an even degree cannot tell x from −x. */
  readonly degree: number;
}

/** A function g(x, t) that maps rows x to a line, for each unit vector t. */
export type Slicer = LinearSlicer | CircularSlicer | PolynomialSlicer;

const HIGHEST_DEGREE = 99;

function readRadius(radius: number): number {
  if (Number.isFinite(radius) && radius > 0) return radius;
  throw invalidOption('slicer.radius', radius, 'a finite number above 0');
}

function readDegree(value: unknown): number {
  const degree = readCount(value, 'slicer.degree', 1, HIGHEST_DEGREE);
  if (degree % 2 === 1) return degree;
  throw new MongeflowError(
    'invalid-option',
    `slicer.degree is ${degree}; expected an odd degree such as ${degree + 1}, since an even one cannot tell x from -x`,
  );
}

/** Checks a slicer, and returns a copy that later changes by the caller cannot reach. */
export function readSlicer(slicer: Slicer | undefined): Slicer | undefined {
  if (slicer === undefined) return undefined;
  if (typeof slicer !== 'object' || slicer === null) {
    throw invalidOption('slicer', slicer, "an object such as { kind: 'circular', radius: 2 }");
  }
  readChoice(slicer.kind, 'slicer.kind', ['linear', 'circular', 'polynomial']);
  const fields = { linear: [], circular: ['radius'], polynomial: ['degree'] }[slicer.kind];
  requireKnownOptions(slicer, ['kind', ...fields], `the ${slicer.kind} slicer`);
  switch (slicer.kind) {
    case 'linear':
      return { kind: 'linear' };
    case 'circular':
      return { kind: 'circular', radius: readRadius(slicer.radius) };
    case 'polynomial':
      return { kind: 'polynomial', degree: readDegree(slicer.degree) };
  }
}

/** Each result gets its own slicer, so that changing one changes no other. */
export const copySlicer = (slicer: Slicer): Slicer => ({ ...slicer });
