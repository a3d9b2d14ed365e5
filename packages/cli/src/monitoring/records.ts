import type { TimeRange } from '@mongeflow/base';
import type { DriftEvent, SummaryEvent } from '@mongeflow/drift';
import { withFlagNames } from '../flag-names.js';
import type { Estimate } from '../methods.js';

export interface Summary extends SummaryEvent {
  /** Bad rows of the stream that `--on-bad-row skip` left out. They are not among `rows`. */
  readonly skipped?: number;
  readonly referenceRows?: number;
}

export type MonitorEvent = DriftEvent<Record<string, Estimate>> | Summary;

export type WithIsoTime<Item> = Item extends unknown
  ? Omit<Item, 'time'> & { readonly time?: readonly [start: string, end: string] }
  : never;

/** One line of `monitor --json`. */
export type MonitorRecord = WithIsoTime<MonitorEvent>;
export type UpdateRecord = Extract<MonitorRecord, { type: 'update' }>;
export type IncidentRecord = Extract<MonitorRecord, { type: 'incident' }>;

export function isoTime(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}

export function withIsoTime<Item extends object>(item: Item & { time?: TimeRange }): WithIsoTime<Item> {
  const converted: object = item.time ? { ...item, time: item.time.map(isoTime) } : item;
  return converted as WithIsoTime<Item>;
}

export function asRecord(event: MonitorEvent): MonitorRecord {
  if (event.type !== 'notice') return withIsoTime<MonitorEvent>(event);
  return { ...event, ...withFlagNames(event) };
}
