// Copies the built packages under the root's dist, which is what `npm install mongeflow` gives.
// Each keeps its layout, so paths relative to import.meta.url still hold. Imports of siblings become
// relative, so internal entries need not be exported.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { gatheredPath, publishedPackages, ROOT } from './workspace.js';

const SIBLING_IMPORT = /(?<=\b(?:from |import |import\()['"])@mongeflow\/[^'"]+/g;
const COMMENT_LINE = /^\s*(\/\/|\/?\*)/;

const packages = publishedPackages();
const entryFiles = new Map(
  packages.flatMap(({ name, manifest }) =>
    Object.entries(manifest.exports ?? {}).map(([entry, conditions]) => [
      manifest.name + entry.slice(1),
      join(ROOT, gatheredPath(name, conditions.default)),
    ]),
  ),
);

/** @type {(file: string, specifier: string) => string} */
function pathFrom(file, specifier) {
  const target = entryFiles.get(specifier);
  if (!target) throw new Error(`${file} imports ${specifier}; expected an entry of a published package`);
  const path = relative(dirname(file), target).replaceAll(sep, '/');
  return path.startsWith('../') ? path : `./${path}`;
}

/** @param {string} file */
function relink(file) {
  const lines = readFileSync(file, 'utf8')
    .split('\n')
    .map((line) =>
      COMMENT_LINE.test(line) ? line : line.replace(SIBLING_IMPORT, (specifier) => pathFrom(file, specifier)),
    );
  writeFileSync(file, lines.join('\n'));
}

rmSync(join(ROOT, 'dist'), { recursive: true, force: true });
for (const { name, folder, manifest } of packages) {
  const copy = join(ROOT, gatheredPath(name, '.'));
  for (const path of manifest.files) cpSync(join(folder, path), join(copy, path), { recursive: true });
  const { version, type, sideEffects } = manifest;
  writeFileSync(join(copy, 'package.json'), JSON.stringify({ version, type, sideEffects }));
  for (const path of readdirSync(copy, { recursive: true, encoding: 'utf8' })) {
    if (/\.[jt]s$/.test(path)) relink(join(copy, path));
  }
}
