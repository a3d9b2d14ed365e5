import type { Command } from 'commander';

export interface ReportFlags {
  readonly report?: string;
}

export function withReportFlag(command: Command): Command {
  return command
    .optionsGroup('Pictures:')
    .option('--report <file.html>', 'write charts as one self-contained page');
}
