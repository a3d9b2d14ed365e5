import type { TimeRange } from '@mongeflow/base';

type IsoRange = readonly [start: string, end: string];

export type WithIsoTime<Item> = Item extends unknown
  ? Omit<Item, 'time'> & { readonly time?: IsoRange }
  : never;

export function isoTime(time: number | string): string {
  return new Date(time).toISOString();
}

/** An event as every outlet writes it. Times that are ISO text already stay as they are. */
export function withIsoTime<Item extends object>(
  item: Item & { time?: TimeRange | IsoRange },
): WithIsoTime<Item> {
  const converted: object = item.time ? { ...item, time: item.time.map(isoTime) } : item;
  return converted as WithIsoTime<Item>;
}
