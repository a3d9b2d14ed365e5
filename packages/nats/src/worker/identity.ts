import { type EstimatorSpec, MongeflowError } from '@mongeflow/base';
import type { MonitorModel } from '@mongeflow/drift';
import { referenceIdOf, requireSameSettings, seal, unseal } from '@mongeflow/drift/internal';
import { MONITOR, type MonitorIdentity } from '../formats.js';
import { requireInLayout, type Site } from '../layout.js';
import type { WorkerOptions } from './options.js';

function identityOf(
  model: MonitorModel,
  { estimates = {}, columns, agreed }: WorkerOptions,
): MonitorIdentity {
  const specs = Object.entries<{ spec?: EstimatorSpec }>(estimates as object as Record<string, object>).map(
    ([name, { spec }]) => [`the estimate ${name}`, spec && { name: spec.name, options: spec.options }],
  );
  const settings = {
    ...model.settings,
    ...agreed,
    columns,
    estimates: Object.keys(estimates),
    ...Object.fromEntries(specs),
  };
  // Saving puts fields in another order, so both sides of the comparison go through it.
  return unseal(MONITOR, seal(MONITOR, { settings, referenceId: referenceIdOf(model) }), 'the settings');
}

/** The first worker fixes the model, the settings and the estimates. Others with any difference are refused. */
export async function requireSameMonitor(
  site: Site,
  model: MonitorModel,
  options: WorkerOptions,
): Promise<void> {
  requireInLayout(site, 'by', model.settings.by);
  const own = identityOf(model, options);
  const fixed = await site.records.settle('monitor', MONITOR, own);
  const name = `the monitor "${site.broker.names.monitor}" on NATS`;
  requireSameSettings(fixed.settings, own.settings, name);
  if (fixed.referenceId === own.referenceId) return;
  throw new MongeflowError(
    'other-settings',
    `the reference has other rows or columns than that of ${name}; expected the same reference, or another name`,
  );
}
