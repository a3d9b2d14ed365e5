import { requireReadable } from './inputs.js';
import type { MonitorFlags } from './monitoring/flags.js';
import { pathSource } from './monitoring/source.js';
import { watch } from './monitoring/watch.js';
import type { WorkerFlags } from './nats/flags.js';
import type { Terminal } from './output/terminal.js';
import { httpOutlet } from './serving/outlets.js';

export async function monitor(stream: string, flags: MonitorFlags, terminal: Terminal): Promise<boolean> {
  const options = {
    outlets: [(all: MonitorFlags, resume?: Uint8Array) => httpOutlet(all, terminal, resume)],
  };
  if ('nats' in flags)
    return (await import('./nats/worker.js')).work(
      stream,
      flags as MonitorFlags & WorkerFlags,
      terminal,
      options,
    );
  requireReadable(flags.reference, stream);
  return watch(pathSource(stream, flags.follow), flags, terminal, options);
}
