import { type Column, type Frame, type Matrix, MongeflowError } from '@mongeflow/base';
import { concatFrames } from '@mongeflow/base/internal';
import { decode, type Opener } from './decode.js';
import { FrameMaker } from './frames.js';
import { checkOptions, READ_OPTIONS, type ReadOptions, type SampleOptions } from './options.js';
import { originOf } from './origin.js';
import { SampleMaker } from './sample-maker.js';
import { joinSamples } from './samples.js';

/** A text or list column is all-missing numbers until its first value. This gives those rows the kind that it took. */
function settle(column: Column, final: Column | undefined): Column {
  if (column.kind !== 'number' || final?.name !== column.name || final.kind === 'number') return column;
  const { name, values } = column;
  if (!values.every(Number.isNaN)) return column;
  if (final.kind === 'embedding')
    return { ...final, values: new Float64Array(values.length * final.dims).fill(NaN) };
  if (final.kind === 'time') return { kind: 'time', name, values };
  return { kind: 'category', name, codes: new Int32Array(values.length).fill(-1), labels: [] };
}

export async function collectFrame(open: Opener, options: ReadOptions): Promise<Frame> {
  checkOptions(options, READ_OPTIONS, 'readFrame');
  const maker = new FrameMaker(options);
  const frames: Frame[] = [];
  let name = '';
  for await (const batch of decode(open, { ...options, live: options.live ?? false })) {
    name = originOf(batch);
    const frame = maker.convert(batch);
    if (frame.rows > 0) frames.push(frame);
  }
  if (frames.length === 0)
    throw new MongeflowError('empty-samples', `${name} has no rows; expected at least one`);
  const final = frames[frames.length - 1].columns;
  return concatFrames(
    frames.map(({ rows, columns }) => ({
      rows,
      columns: columns.map((column, i) => settle(column, final[i])),
    })),
  );
}

export async function collectSamples(open: Opener, options: ReadOptions & SampleOptions): Promise<Matrix> {
  checkOptions(options, [...READ_OPTIONS, 'missing'], 'readSamples');
  const maker = new SampleMaker(options);
  const parts: Matrix[] = [];
  let name = '';
  for await (const batch of decode(open, { ...options, live: options.live ?? false })) {
    name = originOf(batch);
    parts.push(...maker.push(batch));
  }
  return joinSamples([...parts, ...maker.end()], name);
}
