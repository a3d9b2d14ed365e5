import { planWriter } from '@mongeflow/arrow-io/node';
import { requireFolderOf, requireNoInput } from './files.js';

/** Checks the file of `--plan` before any long work. */
export function planFile(path: string, inputs: readonly string[]): ReturnType<typeof planWriter> {
  requireNoInput('--plan', path, inputs);
  const write = planWriter(path);
  requireFolderOf(path);
  return write;
}
