import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The path of a file in the npm package vega-datasets, which does not export its data folder. */
export function dataset(name: string): string {
  return join(dirname(createRequire(import.meta.url).resolve('vega-datasets')), '..', 'data', name);
}
