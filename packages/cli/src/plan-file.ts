import { fstatSync, type Stats, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { planWriter } from '@mongeflow/arrow-io/node';
import { MongeflowError } from '@mongeflow/base';
import { nameOf } from './inputs.js';

function statsOf(path: string): Stats | undefined {
  try {
    return path === '-' ? fstatSync(0) : statSync(path);
  } catch {
    // Reading or writing it will say what is wrong.
    return undefined;
  }
}

/** Checks the file of `--plan` before any long work. An input is known under any name or link. */
export function planFile(path: string, inputs: readonly string[]): ReturnType<typeof planWriter> {
  const target = statsOf(path);
  for (const input of inputs) {
    const source = statsOf(input);
    if (target && source && source.ino === target.ino && source.dev === target.dev)
      throw new MongeflowError(
        'invalid-option',
        `--plan ${path} would overwrite ${nameOf(input)}; expected another file`,
      );
  }
  const write = planWriter(path);
  if (!statsOf(dirname(path))?.isDirectory())
    throw new MongeflowError(
      'unwritable-file',
      `cannot write ${path}: there is no directory ${dirname(path)}`,
    );
  return write;
}
