import { readFileSync } from 'node:fs';
import { MongeflowError } from '@mongeflow/base';
import { expect, it } from 'vitest';
import { slicedWasserstein, wasserstein1d } from '../src/index.js';
import { relativeError } from './twins.js';

// The answers come from POT 0.9.6 and from closed forms.
const cases = JSON.parse(readFileSync(new URL('fixtures/sliced-cases.json', import.meta.url), 'utf8'));
const functions = { slicedWasserstein, wasserstein1d };

it.each(cases)('$fn: $name', ({ fn, args, expect: expected, tolerance, error }) => {
  const call = () => functions[fn](...args);
  if (error) expect(call).toThrow(MongeflowError);
  else expect(relativeError(call().distance, expected.distance)).toBeLessThan(tolerance);
});
