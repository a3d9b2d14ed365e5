import type { Comparison } from '@mongeflow/base';
import { requireKnownOptions } from '@mongeflow/base/internal';
import { estimates } from '@mongeflow/pipeline';
import { concatMap, defer, type OperatorFunction, tap } from 'rxjs';
import type { DriftEvent } from '../events.js';
import { type MonitorState, stepMonitor } from '../monitor/step.js';
import { MONITOR_OPTIONS, type MonitorOptions, readSettings } from '../options.js';

/** Options of {@link detectDrift}. */
export interface DetectOptions<Results> extends MonitorOptions {
  /** `track...` operators whose results each update carries, as for `estimates`. Verdicts do not depend on them. */
  readonly estimates?: { readonly [Name in keyof Results]: OperatorFunction<Comparison, Results[Name]> };
}

/**
 * Follows `windows` and `against`, and emits an update with a verdict for each window, incidents as they open and
 * resolve, and notices. Each segment has a monitor of its own, calibrated on its reference.
 */
export function detectDrift<Results extends Record<string, unknown> = Record<string, never>>(
  options: DetectOptions<Results> = {},
): OperatorFunction<Comparison, DriftEvent<Results>> {
  requireKnownOptions(options, [...MONITOR_OPTIONS, 'estimates'], 'detectDrift');
  const { estimates: trackers = {}, ...monitorOptions } = options;
  readSettings(monitorOptions);
  const estimate = estimates<Results>(trackers as Required<DetectOptions<Results>>['estimates']);

  return (source) =>
    defer(() => {
      const states = new Map<string | undefined, MonitorState>();
      let events: DriftEvent<object>[] = [];
      return source.pipe(
        tap((comparison) => {
          const step = stepMonitor(states.get(comparison?.key), comparison, monitorOptions);
          states.set(comparison.key, step.state);
          events = step.events;
        }),
        estimate,
        concatMap(({ estimates }) =>
          events.map((event) => (event.type === 'update' ? { ...event, estimates } : event)),
        ),
      );
    });
}
