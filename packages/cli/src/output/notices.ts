import type { Notice } from '@mongeflow/base';
import { withFlagNames } from '../flag-names.js';
import type { Terminal } from './terminal.js';

/** For a command that prints one report: notices are kept for its JSON, or else shown at once. */
export function noticeSink(
  { json }: { json?: boolean },
  kept: Notice[],
  terminal: Terminal,
): (notice: Notice & { key?: string }) => void {
  return (notice) => {
    const reworded = { ...withFlagNames(notice), key: notice.key };
    if (json) kept.push(reworded);
    else terminal.notice(reworded);
  };
}
