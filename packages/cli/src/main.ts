import { BAD_USAGE_OR_INPUT, run } from './run.js';

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader that has seen enough, such as `head`, is no fault.
  if (error.code === 'EPIPE') process.exit();
  console.error(`mongeflow: cannot write the output: ${error.message}`);
  process.exit(BAD_USAGE_OR_INPUT);
});

const status = await run(process.argv.slice(2), process);
process.exitCode = status;
// After a signal, output that nobody reads must not keep the process alive.
if (status > 128) process.exit();
