import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { randomFor } from '../clouds.js';
import type { Suite } from '../suite.js';

const COMMAND = createRequire(import.meta.url).resolve('@mongeflow/cli/bin/mongeflow.js');
const REPORTER = new URL('../report-peak.js', import.meta.url).href;
const COLUMNS = 8;
const BLOCK_ROWS = 5000;
const SHORT_ROWS = 100_000;
const TARGET = 1.3;
/** A slow consumer takes this long over each record, which is several times what the monitor needs. */
const SLOW_MILLISECONDS = 8;

interface Case {
  readonly name: string;
  readonly flags?: string;
  readonly saves?: boolean;
  readonly isSlow?: boolean;
}

const CASES: readonly Case[] = [
  { name: 'plain' },
  { name: 'slow consumer', isSlow: true },
  { name: '--threads 2', flags: '--threads 2' },
  { name: '--state', saves: true },
  { name: '--threads 2, --state, slow consumer', flags: '--threads 2', saves: true, isSlow: true },
];

/** Sizes at which different terms of the formula in docs/pipelines.md weigh most. */
const SHAPES = [
  { columns: 8, reference: 30_000, window: 5000, slices: 1024, threads: 0 },
  { columns: 32, reference: 80_000, window: 2000, slices: 64, threads: 0 },
  { columns: 32, reference: 30_000, window: 15_000, slices: 256, threads: 2 },
];

function formulaMegabytes({ columns, reference, window, slices, threads }: (typeof SHAPES)[number]): number {
  const rows = columns * (5 * reference + 10 * window) + threads * columns * (reference + window);
  return 150 + 40 * threads + (8 * (rows + slices * (reference + 4.25 * window))) / 1e6;
}

function writeRows(path: string, rows: number, columns = COLUMNS): void {
  const random = randomFor(`${rows} rows`);
  const line = (cell: (column: number) => string): string =>
    `${Array.from({ length: columns }, (_, column) => cell(column)).join(',')}\n`;
  writeFileSync(
    path,
    line((column) => `x${column}`),
  );
  for (let row = 0; row < rows; row += BLOCK_ROWS) {
    const length = Math.min(BLOCK_ROWS, rows - row);
    appendFileSync(path, Array.from({ length }, () => line(() => random.normal().toFixed(4))).join(''));
  }
}

/** The peak resident megabytes of one run of `monitor`, which has to read `rows` rows. */
async function peakMegabytes(args: readonly string[], rows: number, isSlow = false): Promise<number> {
  const child = spawn(process.execPath, ['--import', REPORTER, COMMAND, 'monitor', ...args, '--json']);
  const ended = Promise.all([text(child.stderr), once(child, 'close')]);
  let tail = '';
  for await (const chunk of child.stdout.setEncoding('utf8') as AsyncIterable<string>) {
    tail = (tail + chunk).slice(-1000);
    if (isSlow) await sleep(SLOW_MILLISECONDS * (chunk.split('\n').length - 1));
  }
  const [stderr, [status]] = await ended;
  if (status !== 0 || !tail.includes(`"summary","rows":${rows},`))
    throw new Error(`the monitor stopped early: ${stderr}`);
  return Number(/peak (\d+)/.exec(stderr)?.[1]) / 1e6;
}

export const memory: Suite = async function* () {
  const folder = mkdtempSync(join(tmpdir(), 'mongeflow-memory-'));
  const pathOf = (rows: number): string => join(folder, `${rows}.csv`);
  const lengths = [SHORT_ROWS, 10 * SHORT_ROWS];
  try {
    for (const rows of [BLOCK_ROWS, ...lengths]) writeRows(pathOf(rows), rows);
    for (const { name, flags = '', saves, isSlow } of CASES) {
      const peaks = [];
      for (const rows of lengths) {
        const args = [
          ...[pathOf(rows), '--reference', pathOf(BLOCK_ROWS)],
          ...`--window 1000 --hop 500 --method sliced ${flags}`.trim().split(' '),
          ...(saves ? ['--state', mkdtempSync(join(folder, 'state-'))] : []),
        ];
        peaks.push(await peakMegabytes(args, rows, isSlow));
      }
      const [short, long] = peaks;
      const verdict = `${(long / short).toFixed(2)}x (target ${TARGET}${long / short > TARGET ? ', missed' : ''})`;
      yield [name, `${Math.round(short)} MB, and ${Math.round(long)} MB for ten times the rows: ${verdict}`];
    }
    for (const shape of SHAPES) {
      const { columns, reference, window, slices, threads } = shape;
      for (const rows of [SHORT_ROWS, reference]) writeRows(pathOf(rows), rows, columns);
      const flags = `--method sliced --window ${window} --slices ${slices} --threads ${threads}`.split(' ');
      const peak = await peakMegabytes(
        [pathOf(SHORT_ROWS), '--reference', pathOf(reference), ...flags],
        SHORT_ROWS,
      );
      yield [
        `d ${columns}, R ${reference}, W ${window}, S ${slices}, T ${threads}`,
        `${Math.round(peak)} MB; the formula gives ${Math.round(formulaMegabytes(shape))}`,
      ];
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
};
