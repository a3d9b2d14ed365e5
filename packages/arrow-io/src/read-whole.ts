import { type Frame, type Matrix, MongeflowError } from '@mongeflow/base';
import { decode, type Opener } from './decode.js';
import { FrameMaker, wholeFrame } from './frames.js';
import { checkOptions, READ_OPTIONS, type ReadOptions, type SampleOptions } from './options.js';
import { originOf } from './origin.js';
import { SampleMaker } from './sample-maker.js';
import { joinSamples } from './samples.js';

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
  return wholeFrame(frames);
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
