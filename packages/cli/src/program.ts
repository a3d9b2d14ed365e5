import { createRequire } from 'node:module';
import { Command } from 'commander';
import { compare } from './compare.js';
import * as parse from './flag-values.js';
import { withCommonFlags } from './flags.js';
import { monitor } from './monitor.js';
import { printable } from './output/text.js';

const { version } = createRequire(import.meta.url)('../package.json') as { version: string };

export function createProgram(): Command {
  const program = new Command('mongeflow')
    .description('Optimal transport distances between data sets, and over live streams.')
    .version(version)
    .exitOverride()
    .configureOutput({
      outputError: (text, write) =>
        write(
          `mongeflow: ${printable(
            text
              .replace(/^error: /, '')
              .trim()
              .replaceAll('\n', ' '),
          )}\n`,
        ),
    });

  withCommonFlags(program.command('compare'))
    .description('measure how far B is from A')
    .argument('<A>', 'the reference: a file, or - for standard input')
    .argument('<B>', 'the data to compare with it')
    .action(compare);

  withCommonFlags(program.command('monitor'))
    .description('measure each window of a stream against a reference')
    .argument('[stream]', 'a file, or - for standard input', '-')
    .requiredOption('--reference <file>', 'data as it should be')
    .option('--window <rows>', 'rows in a window', parse.count, 1000)
    .option('--hop <rows>', 'rows from one window to the next (default: the window)', parse.count)
    .action(monitor);

  return program;
}
