// Prints the size of a browser bundle of everything in each entry, with its dependencies.
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { publishedPackages, ROOT, rootFields } from './workspace.js';

/** @type {(bytes: Uint8Array) => string} */
const kilobytes = (bytes) => `${Math.ceil(bytes.length / 1000)} kB`;

console.log('| entry | minified | gzipped |\n| --- | --: | --: |');
const nodeOnly = [];
for (const [entry, file] of Object.entries(rootFields(publishedPackages()).exports)) {
  if (!file.endsWith('.js')) continue;
  const name = `\`${entry.slice('./'.length)}\``;
  try {
    const { outputFiles } = await build({
      absWorkingDir: ROOT,
      entryPoints: [file],
      bundle: true,
      minify: true,
      format: 'esm',
      write: false,
      logLevel: 'silent',
    });
    const [{ contents }] = outputFiles;
    console.log(`| ${name} | ${kilobytes(contents)} | ${kilobytes(gzipSync(contents))} |`);
  } catch (error) {
    if (!String(error).includes('Could not resolve "node:')) throw error;
    nodeOnly.push(name);
  }
}
console.log(`\nFor Node only: ${nodeOnly.join(', ')}.`);
