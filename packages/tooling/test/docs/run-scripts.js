// Runs scripts in turn, and writes what each reported or threw to outcomes.json. One process serves all, for speed.
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';

const outcomes = {};
let current;

function flat(value) {
  if (typeof value === 'function') return [];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(flat) : [value];
}

globalThis.reporter =
  (line) =>
  (...values) =>
    (current.values[line] ??= []).push(...flat(values));

const fail = (error) => current.errors.push(inspect(error));
// An observable's error arrives here, after the script has ended.
process.on('uncaughtException', fail);

for (const name of process.argv.slice(2)) {
  const outcome = (current = outcomes[name] = { values: {}, errors: [], ended: false });
  const idle = new Promise((resolve) => process.once('beforeExit', () => setImmediate(resolve)));
  import(pathToFileURL(name).href).then(() => (outcome.ended = true), fail);
  await idle;
}
writeFileSync('outcomes.json', JSON.stringify(outcomes));
