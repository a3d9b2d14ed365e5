import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readFrame } from '@mongeflow/arrow-io/node';
import type { NumberColumn } from '@mongeflow/base';
import { chooseFeatures } from '@mongeflow/pipeline';
import { openingsIn, replay, updatesIn } from './streams.js';

const SETTINGS = { referenceRows: 400, size: 20, hop: 5, falseAlarmEvery: 5000 };

/** Replays each labelled run of the Skoltech Anomaly Benchmark in a folder. */
export async function skabRuns(folder: string): Promise<{ early: boolean; caught: boolean }[]> {
  const runs = [];
  for (const file of readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.csv'),
  )) {
    const frame = await readFrame(join(folder, file));
    const labels = frame.columns.find(({ name }) => name === 'anomaly') as NumberColumn | undefined;
    if (!labels) continue;
    const faulty = labels.values.subarray(SETTINGS.referenceRows);
    const [start, end] = [faulty.indexOf(1), faulty.lastIndexOf(1) + 1];
    const events = await replay(chooseFeatures(frame, { exclude: ['anomaly', 'changepoint'] }), SETTINGS);
    runs.push({
      early: openingsIn(events).some(({ row }) => row <= start),
      caught: updatesIn(events).some(({ rows, drift }) => drift && rows[1] > start && rows[0] < end),
    });
  }
  return runs;
}
