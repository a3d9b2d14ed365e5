import type { Notice } from '@mongeflow/base';
import { testDrift } from '@mongeflow/drift';
import { encoder, estimates } from '@mongeflow/pipeline';
import { lastValueFrom, of } from 'rxjs';
import { readReference } from './features.js';
import { noticeSink } from './output/notices.js';
import type { CommonFlags } from './flags.js';
import { nameOf, readWhole, requireReadable, withProgress } from './inputs.js';
import { trackersFor } from './methods.js';
import { comparisonText } from './output/comparison-text.js';
import type { Terminal } from './output/terminal.js';

export async function compare(
  a: string,
  b: string,
  flags: CommonFlags,
  terminal: Terminal,
): Promise<boolean> {
  requireReadable(a, b);
  const { scale, alpha, minEffect, independent, seed } = flags;
  const trackers = trackersFor(flags);
  const notices: Notice[] = [];
  const listeners = { ...withProgress(terminal), onNotice: noticeSink(flags, notices, terminal) };

  const { reference, selection } = await readReference(a, b, flags, listeners);
  const current = await readWhole(b, selection, listeners);
  const encode = encoder(reference, { scale, missing: 'fill' });
  const comparison = {
    rows: [0, current.rows] as const,
    reference: encode(reference, nameOf(a)),
    samples: encode(current, nameOf(b)),
  };

  terminal.showProgress('testing for drift');
  const { notices: advice, ...verdict } = testDrift(reference, current, {
    alpha,
    minEffect,
    independent,
    seed,
  });
  advice.forEach(listeners.onNotice);
  terminal.showProgress(`computing ${Object.keys(trackers).join(', ')}`);
  const result = await lastValueFrom(of(comparison).pipe(estimates(trackers)));
  const report = { estimates: result.estimates, ...verdict, notices };
  const sizes = [
    { name: nameOf(a), rows: reference.rows },
    { name: nameOf(b), rows: current.rows },
  ];
  await terminal.print(flags.json ? JSON.stringify(report) : comparisonText(report, sizes, scale));
  return verdict.drift === true;
}
