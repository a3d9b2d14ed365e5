// Serves the page on loopback, and bundles main.ts afresh whenever it is asked for.
import { fileURLToPath } from 'node:url';
import { context } from 'esbuild';

const folder = fileURLToPath(new URL('.', import.meta.url));
const bundler = await context({
  entryPoints: [`${folder}main.ts`],
  outdir: folder,
  bundle: true,
  write: false,
});
const { port } = await bundler.serve({ host: '127.0.0.1', servedir: folder });
console.log(`Open http://127.0.0.1:${port}/ (Ctrl+C stops it)`);
