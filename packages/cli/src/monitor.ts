import { consume } from '@mongeflow/pipeline';
import { lastValueFrom } from 'rxjs';
import { withProgress } from './inputs.js';
import { trackersFor } from './methods.js';
import type { MonitorFlags } from './monitoring/flags.js';
import { monitorEvents } from './monitoring/monitor-events.js';
import { asRecord, type MonitorRecord } from './monitoring/records.js';
import { monitorText } from './output/monitor-text.js';
import type { Terminal } from './output/terminal.js';

export async function monitor(stream: string, flags: MonitorFlags, terminal: Terminal): Promise<boolean> {
  const asText = monitorText();
  function print(record: MonitorRecord): unknown {
    if (flags.json) return terminal.print(JSON.stringify(record));
    return record.type === 'notice' ? terminal.notice(record) : terminal.print(asText(record));
  }
  const events = monitorEvents(stream, flags, { ...withProgress(terminal), estimates: trackersFor(flags) });
  const last = await lastValueFrom(events.pipe(consume((event) => print(asRecord(event)))));
  return last.type === 'summary' && last.incidents > 0;
}
