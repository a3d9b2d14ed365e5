// Bundles src/page into src/generated/page.ts, so that nothing reads a file at run time.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { buildSync } from 'esbuild';

const { outputFiles, metafile } = buildSync({
  entryPoints: ['src/page/main.ts', 'src/page/main.css'],
  outdir: 'page',
  bundle: true,
  minify: true,
  target: ['es2022', 'chrome111', 'firefox115', 'safari16.4'],
  metafile: true,
  write: false,
});
const output = (extension) => outputFiles.find(({ path }) => path.endsWith(extension)).text;

const libraries = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/[^/]+/.exec(path) ?? []),
);
const licences = [...libraries].map((folder) => {
  // HTML turns CR LF into LF, which would change the script's hash.
  const text = readFileSync(`${folder}/LICENSE`, 'utf8').replaceAll('\r', '');
  return `/*! ${folder.split('/').at(-1)}\n\n${text}*/\n`;
});

const script = licences.join('') + output('.js');
const style = output('.css');
const hash = (text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
const constants = { SCRIPT: script, STYLE: style, SCRIPT_HASH: hash(script), STYLE_HASH: hash(style) };

mkdirSync('src/generated', { recursive: true });
writeFileSync(
  'src/generated/page.ts',
  Object.entries(constants)
    .map(([name, text]) => `export const ${name}: string = ${JSON.stringify(text)};\n`)
    .join(''),
);
