import { MongeflowError } from '@mongeflow/base';
import { CommanderError } from 'commander';
import { printable } from './output/text.js';
import { createProgram } from './program.js';

const BAD_USAGE_OR_INPUT = 2;
/** Apart from 1, which means drift. */
const INTERNAL_ERROR = 70;

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader that has seen enough, such as `head`, is no fault.
  if (error.code === 'EPIPE') process.exit();
  console.error(`mongeflow: cannot write the output: ${error.message}`);
  process.exit(BAD_USAGE_OR_INPUT);
});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE_OR_INPUT;
  } else if (error instanceof MongeflowError) {
    console.error(`mongeflow: ${printable(error.message)}`);
    process.exitCode = BAD_USAGE_OR_INPUT;
  } else {
    console.error(error);
    process.exitCode = INTERNAL_ERROR;
  }
}
