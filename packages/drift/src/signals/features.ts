import type { CategoryColumn, Column, EmbeddingColumn, Frame, NumberColumn } from '@mongeflow/base';
import { sortedValues } from '@mongeflow/radon-slicing/internal';
import { fitLabelMap, type LabelMap, toGroups } from './label-map.js';
import { fitNormalMap, type NormalMap, toScores } from './normal-map.js';

/** One numeric coordinate of the reference: a column, or one of an embedding's numbers. */
export interface Coordinate {
  readonly map: NormalMap;
  readonly mean: number;
  readonly deviation: number;
}

interface Named {
  readonly name: string;
  /** The place of its first lane among all. */
  readonly lane: number;
}

/** What is kept of a column of the reference. */
export type Feature = NumericFeature | (Named & { readonly kind: 'category'; readonly map: LabelMap });
export type NumericFeature = Named & {
  readonly kind: 'number' | 'embedding';
  readonly coordinates: readonly Coordinate[];
  /** A plain column's finite values, in order. */
  readonly sorted?: Float64Array;
};

/** Rows as the tests see them: normal scores for each coordinate; groups and newness for each category column. */
export type Lanes = readonly Float32Array[];

/** A column's coordinates one by one. A row with one missing number is missing in all. */
export function coordinatesOf(column: NumberColumn | EmbeddingColumn): Float64Array[] {
  if (column.kind === 'number') return [column.values];
  const { dims, values } = column;
  const rows = values.length / dims;
  const whole = new Float64Array(values.length);
  for (let row = 0; row < rows; row++) {
    let zeroIfFinite = 0;
    for (let k = 0; k < dims; k++) zeroIfFinite += 0 * values[row * dims + k];
    for (let k = 0; k < dims; k++) whole[k * rows + row] = values[row * dims + k] + zeroIfFinite;
  }
  return Array.from({ length: dims }, (_, k) => whole.subarray(k * rows, (k + 1) * rows));
}

export function finiteValues(values: Float64Array): Float64Array {
  let zeroIfFinite = 0;
  for (let i = 0; i < values.length; i++) zeroIfFinite += 0 * values[i];
  return zeroIfFinite === 0 ? values : values.filter(Number.isFinite);
}

/** Safe from overflow and underflow, and exact for a constant. */
export function meanAndDeviation(values: Float64Array): { mean: number; deviation: number } {
  const half = values[values.length >> 1] / 2;
  let unit = 0;
  let sum = 0;
  let squares = 0;
  for (let i = 0; i < values.length; i++) unit = Math.max(unit, Math.abs(values[i] / 2 - half));
  if (unit === 0) return { mean: values[0], deviation: 0 };
  for (let i = 0; i < values.length; i++) sum += (values[i] / 2 - half) / unit;
  const centre = sum / values.length;
  for (let i = 0; i < values.length; i++) squares += ((values[i] / 2 - half) / unit - centre) ** 2;
  return { mean: 2 * (half + centre * unit), deviation: 2 * (Math.sqrt(squares / values.length) * unit) };
}

function fitNumeric(column: NumberColumn | EmbeddingColumn, lane: number): NumericFeature {
  let sorted: Float64Array | undefined;
  const coordinates = coordinatesOf(column).map((values) => {
    sorted = sortedValues(finiteValues(values));
    const { mean, deviation } = meanAndDeviation(sorted);
    return { map: fitNormalMap(sorted, deviation), mean, deviation };
  });
  const { kind, name } = column;
  return { kind, name, lane, coordinates, ...(kind === 'number' && { sorted }) };
}

/** Each column must hold numbers, embeddings or categories, and at least one value. */
export function fitFeatures(columns: readonly Column[]): Feature[] {
  let lanes = 0;
  return (columns as Exclude<Column, { kind: 'time' }>[]).map((column) => {
    const lane = lanes;
    lanes += column.kind === 'category' ? 2 : column.kind === 'embedding' ? column.dims : 1;
    if (column.kind !== 'category') return fitNumeric(column, lane);
    return { kind: 'category', name: column.name, lane, map: fitLabelMap(column) };
  });
}

/** The frame has the features' columns, in their order. */
export function lanesOf(features: readonly Feature[], frame: Frame): Lanes {
  return features.flatMap((feature, k) => {
    if (feature.kind === 'category') return toGroups(feature.map, frame.columns[k] as CategoryColumn);
    const raw = coordinatesOf(frame.columns[k] as NumberColumn);
    return feature.coordinates.map(({ map }, dim) => toScores(map, raw[dim]));
  });
}
