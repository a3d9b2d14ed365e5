import { describeValue } from '@mongeflow/base/internal';

export type Json = string | number | boolean | null | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}
/** What a column gets: anything but an object. */
export type Leaf = Exclude<Json, JsonObject>;

const MAX_DEPTH = 100;
export const TOO_DEEP = `has objects nested too deeply; expected at most ${MAX_DEPTH} levels`;
const PYTHON_WORDS = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\bNaN\b|\bInfinity\b/g;

export const isObject = (value: Json): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const isNumberArray = (value: Json): value is (number | null)[] =>
  Array.isArray(value) && value.every((item) => typeof item === 'number' || item === null);

export function describeJson(value: Json): string {
  if (isObject(value)) return 'an object';
  if (!Array.isArray(value)) return describeValue(value);
  const stray = value.find((item) => typeof item !== 'number' && item !== null);
  if (stray === undefined) return `an array of ${value.length}`;
  return `an array with ${Array.isArray(stray) ? 'an array' : describeJson(stray)}`;
}

/** Also reads the NaN and Infinity that Python writes. Gives nothing for text that is not JSON. */
export function parseJson(text: string): Json | undefined {
  const standard = /NaN|Infinity/.test(text)
    ? text.replace(PYTHON_WORDS, (word) => (word[0] === '"' ? word : word[0] === 'I' ? '1e999' : 'null'))
    : text;
  try {
    return JSON.parse(standard);
  } catch {
    return undefined;
  }
}

/** Visits each value under its dotted name. Returns false if objects are nested too deeply. */
export function flatten(
  record: JsonObject,
  visit: (name: string, value: Leaf) => void,
  prefix = '',
  depth = 0,
): boolean {
  if (depth > MAX_DEPTH) return false;
  for (const key in record) {
    const value = record[key];
    if (!isObject(value)) visit(prefix + key, value);
    else if (!flatten(value, visit, `${prefix}${key}.`, depth + 1)) return false;
  }
  return true;
}
