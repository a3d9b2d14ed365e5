import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Frame } from '@mongeflow/base';
import { lastValueFrom, type Observable, toArray } from 'rxjs';
import { expect } from 'vitest';

export const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
export const fixtureBytes = (name: string) => new Uint8Array(readFileSync(fixture(name)));
export const utf8 = (text: string) => new TextEncoder().encode(text);
export const collect = <Item>(source: Observable<Item>) => lastValueFrom(source.pipe(toArray()));
export const failure = (code: string, message: RegExp) => ({
  name: 'MongeflowError',
  code,
  message: expect.stringMatching(message),
});

/** Chunks of the given sizes in turn, all in one reused buffer. */
export async function* chunked(bytes: Uint8Array, sizes: number[]) {
  const buffer = new Uint8Array(Math.max(...sizes) + 1).subarray(1);
  for (let start = 0, i = 0; start < bytes.length; i++) {
    const chunk = bytes.subarray(start, (start += sizes[i % sizes.length]));
    buffer.set(chunk);
    yield buffer.subarray(0, chunk.length);
  }
}

/** Each column's rows as plain values, with null for what is missing. */
export function valuesOf(frame: Frame) {
  const orNull = (value: number) => (Number.isNaN(value) ? null : value);
  const entries = frame.columns.map((column) => [
    column.name,
    Array.from({ length: frame.rows }, (_, row) => {
      if (column.kind === 'category') return column.labels[column.codes[row]] ?? null;
      if (column.kind !== 'embedding') return orNull(column.values[row]);
      return Array.from(column.values.subarray(row * column.dims, (row + 1) * column.dims), orNull);
    }),
  ]);
  return Object.fromEntries(entries);
}
