import type { Frame, Matrix } from '@mongeflow/base';
import { pull } from '@mongeflow/base/internal-rx';
import type { RecordBatch } from 'apache-arrow';
import type { Observable } from 'rxjs';
import { decode } from '../decode.js';
import { checkOptions, READ_OPTIONS, type ReadOptions, type SampleOptions } from '../options.js';
import { collectFrame, collectSamples } from '../read-whole.js';
import { openSource, type Source } from './open.js';

/**
 * Decodes any supported format, told apart by content, batch by batch and only as fast as later stages take it.
 * Each subscription opens a path anew. Unsubscribing closes the file, or destroys the stream.
 */
export function readBatches(source: Source, options: ReadOptions = {}): Observable<RecordBatch> {
  checkOptions(options, READ_OPTIONS, 'readBatches');
  return pull((signal) => decode(() => openSource(source, options.name), options, signal));
}

/** Reads all of an input into one frame, such as a reference. It must have a row. */
export function readFrame(source: Source, options: ReadOptions = {}): Promise<Frame> {
  return collectFrame(() => openSource(source, options.name), options);
}

/** Reads all of an input into samples, by the rules of `samplesFromArrow`. */
export function readSamples(source: Source, options: ReadOptions & SampleOptions = {}): Promise<Matrix> {
  return collectSamples(() => openSource(source, options.name), options);
}
