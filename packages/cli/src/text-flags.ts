import type { TextOptions } from '@mongeflow/arrow-io';
import { type Command, Option } from 'commander';
import * as parse from './flag-values.js';

/** How to read text, in every input. The reader's messages name these flags. */
export type TextFlags = Omit<TextOptions, 'like' | 'live' | 'onBadRow' | 'onSkippedRow'>;

export function textOptions(flags: TextFlags): TextFlags {
  const { encoding, separator, decimal, header, skipLines, dateOrder, categories, missingValues } = flags;
  return { encoding, separator, decimal, header, skipLines, dateOrder, categories, missingValues };
}

export function withTextFlags(command: Command): Command {
  return command
    .optionsGroup('Reading text (by default, told from its first lines):')
    .option('--encoding <label>', 'such as windows-1252 or utf-16le (default: utf-8)')
    .option('--separator <character>', 'between cells; \\t is a tab', (text) =>
      text === '\\t' ? '\t' : text,
    )
    .addOption(new Option('--decimal <mark>', 'the decimal mark').choices(['.', ',']))
    .option('--header', 'the first line names the columns')
    .option('--no-header', 'the first line is a row')
    .option(
      '--skip-lines <count>',
      'lines before the table',
      parse.number((count) => Number.isSafeInteger(count) && count >= 0, 'a whole number, 0 or more'),
    )
    .addOption(
      new Option('--date-order <order>', 'in dates such as 03/04/2026').choices(['dmy', 'mdy', 'ymd']),
    )
    .option('--categories <a,b>', 'columns to read as categories, whatever they hold', parse.names)
    .option(
      '--missing-values <a,b>',
      'the cells that mean no value, in place of the usual ones',
      parse.names,
    );
}
