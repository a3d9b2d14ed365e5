// Streams a day of US flights, in time-of-day order, against those of the morning.
// Data: US Bureau of Transportation Statistics, by way of vega-datasets.
import { readBatches, readFrame } from '@mongeflow/arrow-io/node';
import { toFrames } from '@mongeflow/arrow-io/rx';
import type { Frame } from '@mongeflow/base';
import { trackWasserstein } from '@mongeflow/core-lp/rx';
import { trackMaxGsw } from '@mongeflow/gsw/rx';
import { against, estimates, windows } from '@mongeflow/pipeline';
import { trackSliced } from '@mongeflow/radon-slicing/rx';
import { dataset } from './datasets.js';

const path = dataset('flights-200k.arrow');
const features = ['delay', 'distance'];

function valuesOf(frame: Frame, name: string): Float64Array {
  const column = frame.columns.find((each) => each.name === name);
  if (column?.kind !== 'number') throw new Error(`${path} has no numbers named ${name}`);
  return column.values;
}

function clock(hours: number): string {
  return new Date(Math.round(hours * 60) * 60_000).toISOString().slice(11, 16);
}

const day = await readFrame(path);
const hours = valuesOf(day, 'time');
// Every 15th flight between 06:00 and 09:00.
const morningRows = [...hours.keys()].filter((row) => hours[row] >= 6 && hours[row] < 9 && row % 15 === 0);
const morning: Frame = {
  rows: morningRows.length,
  columns: features.map((name) => {
    const values = valuesOf(day, name);
    return { kind: 'number', name, values: Float64Array.from(morningRows, (row) => values[row]) };
  }),
};

console.log(`Delay and distance of ${day.rows} flights, against ${morning.rows} from 06:00 to 09:00.`);
console.log('Distances are in standard deviations of the morning.\n');
console.log(
  `${'time'.padEnd(11)}${['exact', 'sliced', 'max-GSW'].map((title) => title.padStart(10)).join('')}`,
);

readBatches(path)
  .pipe(
    toFrames({ columns: features }),
    windows({ size: 4000, hop: 2000 }),
    against(morning, { scale: 'standard' }),
    estimates({ exact: trackWasserstein(), sliced: trackSliced(), maxGsw: trackMaxGsw() }),
  )
  .subscribe(({ rows: [start, end], estimates: { exact, sliced, maxGsw } }) => {
    const distances = [exact, sliced, maxGsw].map(({ distance }) => distance.toFixed(3).padStart(10));
    const bar = '#'.repeat(Math.min(36, Math.round(10 * exact.distance)));
    console.log(`${clock(hours[start])}-${clock(hours[end - 1])}${distances.join('')}  ${bar}`);
  });
