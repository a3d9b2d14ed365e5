import { requireReadable } from './inputs.js';
import type { MonitorFlags } from './monitoring/flags.js';
import { pathSource } from './monitoring/source.js';
import { watch } from './monitoring/watch.js';
import type { Terminal } from './output/terminal.js';

export async function monitor(stream: string, flags: MonitorFlags, terminal: Terminal): Promise<boolean> {
  requireReadable(flags.reference, stream);
  return watch(pathSource(stream, flags.follow), flags, terminal, { outlets: [] });
}
