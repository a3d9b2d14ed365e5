#!/usr/bin/env node
// Builds the package in the current folder: its kernels, then its TypeScript.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

function removeOutputsOfDeletedSources() {
  for (const output of readdirSync('dist', { recursive: true, encoding: 'utf8' })) {
    const source = output.replace(/\.(js|d\.ts)$/, '.ts');
    if (!existsSync(join('src', source))) rmSync(join('dist', output), { recursive: true, force: true });
  }
}

if (existsSync('assembly')) {
  const { embedKernels } = await import('./embed-kernels.js');
  await embedKernels();
}
const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
const { status } = spawnSync(process.execPath, [tsc], { stdio: 'inherit' });
if (status === 0) removeOutputsOfDeletedSources();
process.exitCode = status ?? 1;
