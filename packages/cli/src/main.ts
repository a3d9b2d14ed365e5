import { BAD_USAGE_OR_INPUT, run } from './run.js';

function onOutputError(error: NodeJS.ErrnoException, statusSoFar: () => number): void {
  // A reader that has seen enough, such as `head`, is no fault, but what was left unread got no verdict.
  if (error.code === 'EPIPE') process.exit(process.exitCode ?? statusSoFar());
  console.error(`mongeflow: cannot write the output: ${error.message}`);
  process.exit(BAD_USAGE_OR_INPUT);
}

// Unhandled, this would end the process with 1, which means drift.
process.stderr.on('error', () => {});

const status = await run(process.argv.slice(2), process, (statusSoFar) =>
  process.stdout.on('error', (error) => onOutputError(error, statusSoFar)),
);
process.exitCode = status;
// After a signal, output that nobody reads must not keep the process alive.
if (status > 128) process.exit();
