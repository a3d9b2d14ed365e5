import { InvalidArgumentError } from 'commander';
import { METHOD_NAMES, type MethodName } from './methods.js';

export function number(isAllowed: (value: number) => boolean, expected: string): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? NaN : Number(text);
    if (!Number.isFinite(value) || !isAllowed(value)) throw new InvalidArgumentError(`Expected ${expected}.`);
    return value;
  };
}

export const count = number(
  (value) => Number.isSafeInteger(value) && value >= 1,
  'a whole number of at least 1',
);

/** Names with commas between them. A name that holds a comma goes in double quotes. The flag may be repeated. */
export function names(text: string, earlier: string[] = []): string[] {
  const listed = (text.match(/\s*"[^"]*"\s*(?=,|$)|[^,]+/g) ?? [])
    .map((name) => name.trim().replace(/^"(.*)"$/, '$1'))
    .filter((name) => name !== '');
  if (listed.length === 0) throw new InvalidArgumentError('Expected names with commas between them.');
  return [...earlier, ...listed];
}

export function methods(text: string, earlier: MethodName[] = []): MethodName[] {
  const listed = names(text.toLowerCase(), earlier) as MethodName[];
  if (listed.some((name) => !METHOD_NAMES.includes(name))) {
    throw new InvalidArgumentError(`Expected some of ${METHOD_NAMES.join(', ')}.`);
  }
  return [...new Set(listed)];
}
