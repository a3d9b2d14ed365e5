import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll } from 'vitest';
import { ROOT } from '../src/workspace.js';

/** A user's shell has neither the settings that `npm run` adds nor this workspace's commands. */
export const USER_ENV = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_PATH$|NODE_ENV$|VITEST)/.test(name)),
  ),
  PATH: process.env
    .PATH!.split(delimiter)
    .filter((folder) => !folder.startsWith(ROOT))
    .join(delimiter),
};

/** Resolves to standard output, or rejects with all that the command printed. */
export function run(cwd: string, [program, ...args]: string[], env = {}): Promise<string> {
  return new Promise((resolve, reject) =>
    execFile(program, args, { cwd, env: { ...USER_ENV, ...env }, maxBuffer: 1e8 }, (error, stdout) =>
      error ? reject(new Error(error.message + stdout)) : resolve(stdout),
    ),
  );
}

export const runModule = (cwd: string, source: string, env = {}): Promise<string> =>
  run(cwd, ['node', '--input-type=module', '--eval', source], env);

/** An empty folder outside the workspace, removed after the tests. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'mongeflow-packaging-')));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The first code block of a package's README. */
export function readmeExample(folder: string): { language: string; code: string } {
  const block = /^```(\w+)\n(.*?)^```$/ms.exec(readFileSync(join(folder, 'README.md'), 'utf8'));
  if (!block) throw new Error(`${folder}/README.md has no example`);
  return { language: block[1], code: block[2] };
}
