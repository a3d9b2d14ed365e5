import { type Comparison, type Frame, type Matrix, MongeflowError, type Samples } from '@mongeflow/base';
import {
  describeValue,
  isFrame,
  readSamples,
  requireKnownOptions,
  requireSameDims,
} from '@mongeflow/base/internal';
import { defer, map, type OperatorFunction } from 'rxjs';
import { encode } from './encoding/encode.js';
import { type EncodingOptions, fitEncoding } from './encoding/fit.js';
import { WindowEncoder } from './encoding/window-encoder.js';
import type { FrameWindow, SampleWindow } from './windows.js';

function asFrame({ data, dims, rows }: Matrix): Frame {
  return { rows, columns: [{ kind: 'embedding', name: 'samples', dims, values: data }] };
}

function wrongWindow(window: unknown, reference: 'a frame' | 'samples'): MongeflowError {
  const { frame, samples } = (window ?? {}) as Partial<FrameWindow & SampleWindow>;
  return new MongeflowError(
    'invalid-input',
    frame || samples
      ? `the reference is ${reference} and the stream holds ${frame ? 'frames' : 'samples'}; expected both of one kind`
      : `against received ${describeValue(window)} that is no window; expected windows() before it`,
  );
}

/**
 * Pairs each window with a fixed reference, ready for the `track...` operators. The reference is samples or a
 * frame, as the stream is, and is copied. Scaling and encoding are learnt from it once: see {@link encoder}.
 */
export function against(
  reference: Samples | Frame,
  options: EncodingOptions = {},
): OperatorFunction<SampleWindow | FrameWindow, Comparison> {
  requireKnownOptions(options, ['scale', 'missing'], 'against');
  const ofFrames = isFrame(reference);
  const referenceFrame = ofFrames ? reference : asFrame(readSamples(reference, 'the reference'));
  const encoding = fitEncoding(referenceFrame, options);
  const points = encode(referenceFrame, encoding, 'the reference');

  return (source) =>
    defer(() => {
      const encoder = new WindowEncoder(encoding);

      function pointsOf(window: Partial<SampleWindow & FrameWindow>): Matrix {
        const { frame, samples, rows } = window ?? {};
        if (rows && ofFrames && frame) return encoder.encode(frame, frame, rows[0]);
        if (!rows || ofFrames || !samples) throw wrongWindow(window, ofFrames ? 'a frame' : 'samples');
        requireSameDims(points, samples, 'the reference', 'the stream');
        return options.scale === 'standard' ? encoder.encode(samples, asFrame(samples), rows[0]) : samples;
      }

      return source.pipe(
        map((window) => {
          const samples = pointsOf(window);
          const { rows, dropped } = window;
          return { rows, reference: points, samples, ...(dropped ? { dropped } : {}) };
        }),
      );
    });
}
