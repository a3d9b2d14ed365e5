import { readBatches } from '@mongeflow/arrow-io/node';
import { toFrames } from '@mongeflow/arrow-io/rx';
import type { Notice } from '@mongeflow/base';
import { against, chooseFeatures, consume, estimates, windows } from '@mongeflow/pipeline';
import { lastValueFrom, tap } from 'rxjs';
import type { CommonFlags } from './flags.js';
import { nameOf, readWhole, requireReadable } from './inputs.js';
import { trackersFor } from './methods.js';
import { monitorText } from './output/monitor-text.js';
import { describeBytesRead, withTerminal } from './output/terminal.js';
import { counted } from './output/text.js';
import type { MonitorRecord } from './records.js';

interface MonitorFlags extends CommonFlags {
  readonly reference: string;
  readonly window: number;
  readonly hop?: number;
}

export function monitor(stream: string, flags: MonitorFlags): Promise<void> {
  return withTerminal(async (terminal) => {
    requireReadable(flags.reference, stream);
    const trackers = trackersFor(flags);
    const asText = monitorText();
    function print(record: MonitorRecord): unknown {
      if (flags.json) return terminal.print(JSON.stringify(record));
      return record.type === 'notice' ? terminal.notice(record) : terminal.print(asText(record));
    }
    const onNotice = (notice: Notice): void => void print({ type: 'notice', ...notice });
    const { columns, exclude, scale } = flags;

    const whole = await readWhole(flags.reference, { columns, exclude, onNotice }, terminal);
    const reference = chooseFeatures(whole, { columns, onNotice });

    const features = reference.columns.map(({ name }) => name);

    let [rows, updates, judged, end, read] = [0, 0, 0, 0, ''];
    const updatesPrinted = readBatches(stream, {
      columns: features,
      onNotice,
      onProgress: (progress) => (read = describeBytesRead(progress)),
    }).pipe(
      toFrames({ columns: features, onNotice }),
      tap((frame) => (rows += frame.rows)),
      windows({ size: flags.window, hop: flags.hop }),
      against(reference, { scale }),
      estimates(trackers),
      consume((update) => {
        updates++;
        judged += update.rows[1] - Math.max(end, update.rows[0]);
        end = update.rows[1];
        const printed = print({ type: 'update', ...update });
        terminal.tick(() => `${nameOf(stream)}: ${counted(judged, 'row')} compared, ${read} read`);
        return printed;
      }),
    );
    await lastValueFrom(updatesPrinted, { defaultValue: undefined });

    if (updates === 0) {
      onNotice({
        code: 'no-window',
        message: `${nameOf(stream)} has ${counted(rows, 'row')}, too few for one window of ${flags.window}${rows > 0 ? '; lower --window' : ''}`,
      });
    }
    await print({ type: 'summary', rows, updates, leftover: rows - judged });
  });
}
