import type { Command } from 'commander';
import * as parse from '../flag-values.js';
import { type ReportFlags, withReportFlag } from '../reporting/flags.js';
import { port } from '../serving/flags.js';

export interface DemoFlags extends ReportFlags {
  readonly json?: boolean;
  readonly seed?: number;
  readonly serve?: number;
}

export function withDemoFlags(command: Command): Command {
  command
    .option(
      '--seed <integer>',
      'picks the stream (default: 0)',
      parse.number(Number.isSafeInteger, 'a whole number'),
    )
    .option('--json', 'print JSON, and nothing else, on standard output');
  return withReportFlag(command).addOption(
    command
      .createOption('--serve [port]', 'show it live in a browser until interrupted; 0 takes any free port')
      .preset('8080')
      .argParser(port),
  );
}
