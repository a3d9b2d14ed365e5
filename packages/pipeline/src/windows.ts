import { type Frame, type Matrix, MongeflowError, type RowRange, type Samples } from '@mongeflow/base';
import { isFrame, readCount, readShape, requireKnownOptions } from '@mongeflow/base/internal';
import { stage } from '@mongeflow/base/internal-rx';
import type { Observable } from 'rxjs';
import { copyBatch } from './batches.js';
import { alignColumns, requireWellFormed, typeOf } from './columns.js';
import { CountWindows } from './windowing/count-windows.js';
import { FrameStore } from './windowing/frame-store.js';
import { SampleStore } from './windowing/sample-store.js';

/** Options of {@link windows}. */
export interface WindowOptions {
  /** Rows in a window. */
  readonly size: number;
  /** Rows from the start of one window to the start of the next. Default `size`: tumbling windows. */
  readonly hop?: number;
}

/** Where a window lies in its stream. */
export interface WindowPlace {
  readonly rows: RowRange;
  /** How many rows a bounded queue has dropped so far. Absent while there are none. */
  readonly dropped?: number;
}

/** A window over a stream of samples. */
export interface SampleWindow extends WindowPlace {
  readonly samples: Matrix;
}

/** A window over a stream of frames. */
export interface FrameWindow extends WindowPlace {
  readonly frame: Frame;
}

type Cutter<Batch> = (batch: Batch, streamRow: number) => Iterable<SampleWindow | FrameWindow>;

function sampleCutter(first: Matrix, size: number, hop: number): Cutter<Matrix> {
  const cutter = new CountWindows(new SampleStore(first.dims), size, hop);
  return function* (batch) {
    for (const { rows, content } of cutter.push(batch)) yield { rows, samples: content };
  };
}

function frameCutter(first: Frame, size: number, hop: number): Cutter<Frame> {
  const cutter = new CountWindows(new FrameStore(first), size, hop);
  const types = first.columns.map(typeOf);
  return function* (batch, streamRow) {
    const owner = `the stream from row ${streamRow}`;
    requireWellFormed(batch, owner);
    for (const { rows, content } of cutter.push(alignColumns(batch, types, owner)))
      yield { rows, frame: content };
  };
}

/**
 * Cuts a stream of samples or frames into windows: window k holds rows `k * hop` up to `k * hop + size`.
 * How the rows were batched changes nothing. Rows after the last whole window are in none.
 */
export function windows(
  options: WindowOptions,
): <Batch extends Samples | Frame>(
  source: Observable<Batch>,
) => Observable<Batch extends Frame ? FrameWindow : SampleWindow> {
  requireKnownOptions(options, ['size', 'hop'], 'windows');
  const size = readCount(options.size, 'size');
  const hop = readCount(options.hop ?? size, 'hop');

  return stage<Samples | Frame, SampleWindow | FrameWindow>((gate) => {
    let cutter: { ofFrames: boolean; cut: Cutter<Frame & Matrix> } | undefined;
    let streamRow = 0;
    return {
      keep: copyBatch,
      *step(item) {
        let batch: Frame | Matrix;
        try {
          batch = isFrame(item) ? item : readShape(item, 'the stream', streamRow);
        } catch (error) {
          // Row by row, the windows before the bad row are not lost.
          if (Array.isArray(item) && item.length > 1) for (const row of item) yield* this.step([row]);
          throw error;
        }
        if (batch.rows === 0) return;
        const ofFrames = isFrame(batch);
        cutter ??= {
          ofFrames,
          cut: isFrame(batch) ? frameCutter(batch, size, hop) : sampleCutter(batch, size, hop),
        };
        if (cutter.ofFrames !== ofFrames) {
          throw new MongeflowError(
            'invalid-input',
            `the stream changes between frames and samples at row ${streamRow}; expected one of them throughout`,
          );
        }
        for (const window of cutter.cut(batch as Frame & Matrix, streamRow)) {
          yield gate.dropped > 0 ? { ...window, dropped: gate.dropped } : window;
        }
        streamRow += batch.rows;
      },
    };
  }) as ReturnType<typeof windows>;
}
