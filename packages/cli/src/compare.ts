import type { Notice } from '@mongeflow/base';
import { chooseFeatures, encoder, estimates } from '@mongeflow/pipeline';
import { lastValueFrom, of } from 'rxjs';
import type { CommonFlags } from './flags.js';
import { nameOf, readWhole, requireReadable } from './inputs.js';
import { trackersFor } from './methods.js';
import { comparisonText } from './output/comparison-text.js';
import { withTerminal } from './output/terminal.js';

export function compare(a: string, b: string, flags: CommonFlags): Promise<void> {
  return withTerminal(async (terminal) => {
    requireReadable(a, b);
    const trackers = trackersFor(flags);
    const notices: Notice[] = [];
    const onNotice = (notice: Notice): void =>
      flags.json ? void notices.push(notice) : terminal.notice(notice);
    const { columns, exclude, scale } = flags;

    const whole = await readWhole(a, { columns, exclude, onNotice }, terminal);
    const reference = chooseFeatures(whole, { columns, onNotice });
    const current = await readWhole(
      b,
      { columns: reference.columns.map(({ name }) => name), onNotice },
      terminal,
    );
    const encode = encoder(reference, { scale });
    const comparison = {
      rows: [0, current.rows] as const,
      reference: encode(reference, nameOf(a)),
      samples: encode(current, nameOf(b)),
    };

    terminal.showProgress(`computing ${Object.keys(trackers).join(', ')}`);
    const result = await lastValueFrom(of(comparison).pipe(estimates(trackers)));
    const report = {
      estimates: result.estimates,
      columns: reference.columns.map(({ name }) => ({ name })),
      notices,
    };
    const sizes = [
      { name: nameOf(a), rows: reference.rows },
      { name: nameOf(b), rows: current.rows },
    ];
    await terminal.print(flags.json ? JSON.stringify(report) : comparisonText(report, sizes, scale));
  });
}
