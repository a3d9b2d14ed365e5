import type { Frame, Notice } from '@mongeflow/base';
import { type DriftOptions, testDrift, type WeightedDriftTest } from '@mongeflow/drift';
import { encoder, estimates } from '@mongeflow/pipeline';
import { lastValueFrom, of } from 'rxjs';
import { readReference, requireOneRoleEach } from './features.js';
import type { CommonFlags } from './flags.js';
import { type Listeners, nameOf, readWhole, requireReadable, withProgress } from './inputs.js';
import { type Estimate, methodsOf, trackersFor, weightedEstimates } from './methods.js';
import { comparisonText } from './output/comparison-text.js';
import { noticeSink } from './output/notices.js';
import type { Terminal } from './output/terminal.js';
import { splitWeights } from './weights.js';

export interface CompareFlags extends CommonFlags {
  readonly weights?: string;
}

interface Side {
  readonly name: string;
  readonly frame: Frame;
  readonly weights?: Float64Array;
  readonly rowNumbers?: readonly number[];
}

async function readSides(a: string, b: string, flags: CompareFlags, listeners: Listeners): Promise<Side[]> {
  const { reference, weights, selection } = await readReference(a, b, flags, listeners);
  const whole = await readWhole(b, selection, listeners);
  const current =
    flags.weights === undefined ? { frame: whole } : splitWeights(whole, flags.weights, nameOf(b));
  return [
    { name: nameOf(a), frame: reference, weights },
    { name: nameOf(b), ...current },
  ];
}

function judge(x: Side, y: Side, { alpha, minEffect, independent, seed }: DriftOptions): WeightedDriftTest {
  const options = { alpha, minEffect, independent, seed };
  if (!x.weights || !y.weights) return testDrift(x.frame, y.frame, options);
  const test = testDrift(x.frame, y.frame, {
    ...options,
    weights: { reference: x.weights, current: y.weights },
  });
  const unusualRows = test.unusualRows?.map(({ row, columns }) => ({
    row: y.rowNumbers?.[row] ?? row,
    columns,
  }));
  return { ...test, unusualRows };
}

/** Encodes at once, so that bad input is refused before any long work, and returns what measures it. */
function measurer(a: Side, b: Side, flags: CompareFlags): () => Promise<Record<string, Estimate>> {
  const encode = encoder(a.frame, { scale: flags.scale, missing: 'fill', weights: a.weights });
  const [x, y] = [a, b].map(({ frame, name }) => encode(frame, name));
  return async () => {
    if (a.weights && b.weights)
      return weightedEstimates({ x, y, xWeights: a.weights, yWeights: b.weights }, flags);
    const comparison = { rows: [0, y.rows] as const, reference: x, samples: y };
    return (await lastValueFrom(of(comparison).pipe(estimates(trackersFor(flags))))).estimates;
  };
}

export async function compare(
  a: string,
  b: string,
  flags: CompareFlags,
  terminal: Terminal,
): Promise<boolean> {
  requireOneRoleEach(flags);
  requireReadable(a, b);
  const notices: Notice[] = [];
  const skippedIn = new Map<string, number>();
  const listeners: Listeners = {
    ...withProgress(terminal),
    onNotice: noticeSink(flags, notices, terminal),
    onSkipped: (path, count) => skippedIn.set(path, count),
  };
  const [x, y] = await readSides(a, b, flags, listeners);
  const measure = measurer(x, y, flags);

  terminal.showProgress('testing for drift');
  const { notices: advice, ...verdict } = judge(x, y, flags);
  advice.forEach(listeners.onNotice);
  terminal.showProgress(`computing ${methodsOf(flags).join(', ')}`);
  const [reference, current] = [a, b].map((path) => skippedIn.get(path) ?? 0);
  const skipped = skippedIn.size > 0 ? { reference, current } : undefined;
  const report = { estimates: await measure(), ...verdict, skipped, notices };
  const sizes = [x, y].map(({ name, frame, weights }) => ({
    name,
    rows: frame.rows,
    weight: weights?.reduce((sum, weight) => sum + weight),
  }));
  await terminal.print(flags.json ? JSON.stringify(report) : comparisonText(report, sizes, flags.scale));
  return verdict.drift === true;
}
