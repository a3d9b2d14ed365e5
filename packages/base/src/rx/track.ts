import { defer, finalize, map, type Observable } from 'rxjs';
import { describeValue, MongeflowError } from '../errors.js';
import type { Comparison, Estimator, EstimatorSpec, RowRange } from '../estimator.js';
import { changeBetween, isMarked } from '../lineage.js';
import { type Matrix, readSamples, requireSameDims } from '../samples.js';

/** A distance's result for one window. */
export type Tracked<Result> = Result & { readonly rows: RowRange; readonly dropped?: number };

/** An operator that gives one result for each comparison, at once, and carries its own description. */
export interface Tracker<Result> {
  (source: Observable<Comparison>): Observable<Tracked<Result>>;
  readonly spec: EstimatorSpec;
}

/** Wraps a package's estimator as an operator. Each subscription, and each new reference, gets its own. */
export function track<Result extends object>(
  spec: EstimatorSpec,
  start: (reference: Matrix) => Estimator<Result>,
): Tracker<Result> {
  const operator = (source: Observable<Comparison>): Observable<Tracked<Result>> =>
    defer(() => {
      let running: { estimator: Estimator<Result>; reference: Matrix; window?: Matrix } | undefined;

      function stop(): void {
        running?.estimator.close();
        running = undefined;
      }

      function step(comparison: Comparison): Tracked<Result> {
        if (comparison?.reference === undefined) {
          throw new MongeflowError(
            'invalid-input',
            `${spec.name} received ${describeValue(comparison)} with no reference; expected windows() and against() before it`,
          );
        }
        const { rows, reference, samples, dropped } = comparison;
        if (running?.reference !== reference) {
          stop();
          running = { estimator: start(readSamples(reference, 'the reference')), reference };
        }
        // What `windows` cut was checked as it arrived.
        const window = isMarked(samples) ? samples : readSamples(samples, 'the window');
        requireSameDims(reference, window, 'the reference', 'the window');
        const change = changeBetween(running.window, window);
        running.window = window;
        return { ...running.estimator.update(window, change), rows, ...(dropped ? { dropped } : {}) };
      }

      return source.pipe(map(step), finalize(stop));
    });
  return Object.assign(operator, { spec });
}
