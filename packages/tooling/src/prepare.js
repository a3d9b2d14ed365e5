// npm runs this after installing the workspace, before packing it, and for `npx mongeflow` inside it.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { publishedPackages } from './workspace.js';

// For `npm install --global git+URL`, npm installs no build tools, and runs two installs that race in one folder.
const NOT_GLOBALLY = `npm cannot install mongeflow globally straight from git. Pack it first:
  npm pack git+URL && npm install --global ./mongeflow-*.tgz`;

/** @param {string} command */
function run(command) {
  // Progress goes to standard error, so as not to mix with the report of `npm pack`.
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

/** Builds only what users get, and leaves the checking of types to CI. */
async function buildForInstall() {
  if (!existsSync('node_modules')) {
    console.error(NOT_GLOBALLY);
    process.exit(1);
  }
  const names = publishedPackages().map(({ manifest }) => manifest.name);
  process.env.MONGEFLOW_SKIP_TYPE_CHECK = '1';
  run(`nx run-many -t build --projects ${names.join(',')} --parallel 100%`);
  await import('./gather.js');
}

// To install from git, npm clones into a folder of this name, and prepares it twice or more.
const isGitInstall = basename(process.cwd()).startsWith('git-clone');
if (isGitInstall) {
  if (!existsSync('dist')) await buildForInstall();
} else if (process.env.npm_command !== 'exec' || !existsSync('dist')) {
  run('npm run build');
}
