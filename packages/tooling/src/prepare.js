// npm runs this after installing the workspace, before packing it, and for `npx mongeflow` inside it.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { publishedPackages } from './workspace.js';

// A global install hands these down, and they would send our own build tools to the global folder.
const GLOBAL_SETTING = /^npm_config_(global|location|prefix|global_prefix|install_links)$/i;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !GLOBAL_SETTING.test(name)));

/** @param {string} command */
function run(command) {
  // Progress goes to standard error, so as not to mix with the report of `npm pack`.
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2], env });
  if (status !== 0) process.exit(status ?? 1);
}

/** Builds only what users get, and leaves the checking of types to CI. */
async function buildForInstall() {
  const names = publishedPackages().map(({ manifest }) => manifest.name);
  if (!existsSync('node_modules/nx')) {
    const workspaces = [...names, '@mongeflow/tooling'].map((name) => `--workspace ${name}`).join(' ');
    run(`npm ci --ignore-scripts --include=dev --include-workspace-root ${workspaces}`);
  }
  env.MONGEFLOW_SKIP_TYPE_CHECK = '1';
  run(`nx run-many -t build --projects ${names.join(',')} --parallel 100%`);
  await import('./gather.js');
}

// To install from git, npm clones into a folder of this name, and prepares it twice or more.
const isGitInstall = basename(process.cwd()).startsWith('git-clone');
if (isGitInstall) {
  if (!existsSync('dist')) await buildForInstall();
} else if (env.npm_command !== 'exec' || !existsSync('dist')) {
  run('npm run build');
}
