import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';

export const folder = mkdtempSync(join(tmpdir(), 'mongeflow-cli-'));
afterAll(() => rmSync(folder, { recursive: true }));

export const csv = (header, rows) => [header, ...rows].map((row) => `${row}\n`).join('');
export const range = (end) => Array.from({ length: end }, (_, i) => i);

/** Writes a file into the folder that the command runs in, and returns its name. */
export function file(name, contents) {
  writeFileSync(join(folder, name), contents);
  return name;
}

export function start(commandLine) {
  const bin = fileURLToPath(new URL('../bin/mongeflow.js', import.meta.url));
  return spawn(process.execPath, [bin, ...commandLine.split(' ')], { cwd: folder });
}

export async function run(commandLine, input = '') {
  const child = start(commandLine);
  // The command may end without reading its input.
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { stdout, stderr, status };
}

export async function records(commandLine, input) {
  const { stdout, stderr, status } = await run(`${commandLine} --json`, input);
  if (status !== 0) throw new Error(stderr);
  return stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}
