import type { BeforeAndAfter, Cause } from '../events.js';

/** The labels of the reference that some rows lack, where those are more than chance would leave out. */
export interface VanishedLabels {
  readonly count: number;
  /** How many of them as many rows would lack with no drift, on average. */
  readonly byChance: number;
  /** Up to 10, the commonest in the reference first. */
  readonly labels: readonly string[];
}

export type Description = Omit<Cause, 'effect' | 'pValue'> & { readonly vanished?: VanishedLabels };

export const figure = (value: number): string => String(Number(value.toPrecision(3)));
export const signed = (value: number): string => (value > 0 ? '+' : '') + figure(value);
export const percent = (share: number): string => `${figure(100 * share)}%`;
export const fromTo = ({ reference, current }: BeforeAndAfter, show = figure): string =>
  `from ${show(reference)} to ${show(current)}`;
