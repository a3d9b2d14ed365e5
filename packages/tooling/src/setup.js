// Installs and builds what is missing, so that `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// npm writes this file last, so an interrupted install counts as missing. Installing also builds.
const installed = existsSync('node_modules/.package-lock.json');
const { status, stdout, stderr } = spawnSync(installed ? 'npm run build' : 'npm ci --include=dev', {
  shell: true,
  stdio: installed ? 'pipe' : ['ignore', 2, 2],
  encoding: 'utf8',
});
if (status !== 0) {
  if (installed) process.stderr.write(stdout + stderr);
  process.exitCode = status ?? 1;
}
