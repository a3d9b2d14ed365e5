import { inspect } from 'node:util';
import { MongeflowError } from '@mongeflow/base';
import { printableLines } from '@mongeflow/base/internal';
import { CommanderError } from 'commander';
import { withFlagNames } from './flag-names.js';
import { type Outputs, Terminal } from './output/terminal.js';
import { createProgram } from './program.js';
import { Interrupted } from './state/stopping.js';

const DRIFT_FOUND = 1;
export const BAD_USAGE_OR_INPUT = 2;
const INTERNAL_ERROR = 70;

/** Runs one command line, and returns its exit status. */
export async function run(args: readonly string[], outputs: Outputs): Promise<number> {
  const terminal = new Terminal(outputs);
  let status = 0;
  try {
    await createProgram(terminal, () => (status = DRIFT_FOUND)).parseAsync(args, { from: 'user' });
    return status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_USAGE_OR_INPUT;
    if (error instanceof Interrupted) return error.status;
    if (error instanceof MongeflowError) {
      terminal.complain(withFlagNames(error).message);
      return BAD_USAGE_OR_INPUT;
    }
    terminal.clearProgress();
    outputs.stderr.write(`${printableLines(inspect(error))}\n`);
    return INTERNAL_ERROR;
  } finally {
    terminal.clearProgress();
  }
}
