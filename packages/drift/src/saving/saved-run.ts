// Users keep these bytes: to change a shape here, or of a type that is named here, raise the version, add a
// migration, and add a fixture.
import { MongeflowError } from '@mongeflow/base';
import type { SavedComparer, SavedTrail } from '@mongeflow/pipeline/internal';
import type { SegmentState } from '../monitor/state.js';
import type { CoverageState } from '../stream/coverage.js';
import { type MonitorModel, referenceIdOf } from '../stream/model.js';
import type { RebaseliningState } from '../stream/rebaselining.js';
import { type MonitorSettings, requireSameSettings } from '../stream/settings.js';
import { seal, unseal } from './envelope.js';
import { fromFormat1 } from './state-1.js';

const STATE = { kind: 'state', version: 2, migrations: [fromFormat1] };

export interface Counts {
  updates: number;
  incidents: number;
  /** Windows that hold the end of a reference that leads the stream. */
  straddling: number;
  dropped: number;
}

export interface SavedRun {
  readonly counts: Counts;
  readonly comparer: SavedComparer;
  readonly rebaselining: RebaseliningState;
  readonly coverage: CoverageState;
  readonly segments: readonly {
    readonly key?: string;
    readonly detector: Pick<SegmentState, 'baseline' | 'recent' | 'settled' | 'incident' | 'origin' | 'told'>;
    readonly trail?: SavedTrail;
  }[];
}

interface Identity {
  readonly settings: MonitorSettings;
  readonly referenceId: string;
  readonly estimates: readonly string[];
}

/** The state leaves out the model, which never changes, and holds only enough to know it again. */
export function saveRun(model: MonitorModel, estimates: readonly string[], run: SavedRun): Uint8Array {
  const identity: Identity = { settings: model.settings, referenceId: referenceIdOf(model), estimates };
  return seal(STATE, { ...identity, ...run });
}

export function openRun(model: MonitorModel, estimates: readonly string[], bytes: Uint8Array): SavedRun {
  const saved = unseal<Identity & SavedRun>(STATE, bytes, 'the state');
  requireSameSettings(
    { ...saved.settings, estimates: saved.estimates },
    { ...model.settings, estimates },
    'the state',
  );
  if (saved.referenceId === referenceIdOf(model)) return saved;
  throw new MongeflowError(
    'other-settings',
    'the reference has other rows or columns than when the state was saved; expected the same reference',
  );
}

/** The kind of each column that the stream of a state has shown a value in, by name. */
export function streamKinds(bytes: Uint8Array): { name: string; kind: string }[] {
  const { cutter } = unseal<SavedRun>(STATE, bytes, 'the state').comparer;
  return (cutter?.schema.slots ?? []).filter(({ isSettled }) => isSettled).map(({ type }) => type);
}

/** The keys that have an incident open in a state. A stream without keys counts as `undefined`. */
export function openIncidentKeys(bytes: Uint8Array): (string | undefined)[] {
  const { segments } = unseal<SavedRun>(STATE, bytes, 'the state');
  return segments.filter(({ detector }) => detector.incident).map(({ key }) => key);
}
