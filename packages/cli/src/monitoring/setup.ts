import { type Frame, MongeflowError, type Notice } from '@mongeflow/base';
import { columnFinder, describeValue } from '@mongeflow/base/internal';
import { fitMonitor, type MonitorModel, openModel } from '@mongeflow/drift';
import { referenceIdOf } from '@mongeflow/drift/internal';
import {
  type ColumnFlags,
  type Layout,
  layoutOf,
  ownSelection,
  readAsLaidOut,
  readLayout,
  requireOneRoleEach,
  selectionFor,
} from '../features.js';
import { readBytes, statsOf } from '../files.js';
import { type Listeners, nameOf, type Selection } from '../inputs.js';
import { checkMonitorFlags } from './check-flags.js';
import { type MonitorFlags, settingsOf } from './flags.js';
import { asMetadata, metadataOf, withModelFlags } from './model-flags.js';

export type SetupFlags = MonitorFlags & ColumnFlags;

export interface Fitted<Flags extends SetupFlags = SetupFlags> {
  /** Absent without `--model` or `--reference`: the stream's first rows are then to make it. */
  readonly model?: MonitorModel;
  /** With the model's filled in. */
  readonly flags: Flags;
}

export interface Setup<Flags extends SetupFlags = SetupFlags> extends Fitted<Flags> {
  /** How to read the stream. */
  readonly selection: Selection;
}

/** A model of the reference at `path`. What there is to say of the reference is kept in it, and told only on failure. */
export async function fitReference(
  path: string,
  flags: SetupFlags,
  listeners: Listeners,
): Promise<MonitorModel> {
  const notices: Notice[] = [];
  const onNotice = (notice: Notice): void => void notices.push(notice);
  try {
    const { reference, layout } = await readLayout(path, flags, { ...listeners, onNotice });
    return fitMonitor(reference, settingsOf(flags), asMetadata(flags, { layout, notices }));
  } catch (error) {
    notices.forEach((notice) => listeners.onNotice(notice));
    throw error;
  }
}

/** A model that a program fitted has only its reference to go by. */
function layoutIn(model: MonitorModel): Layout | undefined {
  const plain = (rows: Frame): Layout => {
    const features = { ...rows, columns: rows.columns.filter(({ kind }) => kind !== 'time') };
    return layoutOf(
      rows.columns.map(({ name }) => name),
      rows,
      features,
    );
  };
  return metadataOf(model).layout ?? (model.reference && plain(model.reference));
}

/** The flags that go with a model, checked. Reads nothing but the file of `--model`. */
export async function openFlags<Flags extends SetupFlags>(given: Flags): Promise<Fitted<Flags>> {
  const model = given.model === undefined ? undefined : openModel(await readBytes(given.model), given.model);
  const flags = model ? withModelFlags(given, model) : given;
  checkMonitorFlags(flags);
  requireOneRoleEach(flags);
  const { label } = flags;
  if (model && label !== undefined && columnFinder(layoutIn(model)?.features ?? [])(label) >= 0) {
    throw new MongeflowError(
      'other-settings',
      `--label ${describeValue(label)} is a feature of the model ${given.model}; fit one with --exclude`,
    );
  }
  return { flags, model };
}

/** A state may have read the same reference with other types or features than are chosen today. */
async function isModelOf(saved: MonitorModel, path: string, flags: SetupFlags): Promise<boolean> {
  const { layout } = metadataOf(saved);
  if (!layout || !statsOf(path)?.isFile()) return false;
  return readAsLaidOut(path, layout, flags).then(
    (reference) => referenceIdOf(fitMonitor(reference, saved.settings)) === referenceIdOf(saved),
    () => false,
  );
}

/** Adds the model of `--reference`, if that is given. `saved` is the model of a state that is to be resumed. */
export async function withReference<Flags extends SetupFlags>(
  { flags, model }: Fitted<Flags>,
  listeners: Listeners,
  saved?: MonitorModel,
): Promise<Fitted<Flags>> {
  const { reference } = flags;
  if (reference === undefined) return { flags, model };
  const fitted = await fitReference(reference, flags, listeners);
  if (!saved || referenceIdOf(fitted) === referenceIdOf(saved) || !(await isModelOf(saved, reference, flags)))
    return { flags, model: fitted };
  return { flags, model: fitMonitor(saved.reference, settingsOf(flags), saved.metadata) };
}

export function selectionOf(stream: string, { flags, model }: Fitted, listeners: Listeners): Selection {
  const layout = model && layoutIn(model);
  if (!layout) return ownSelection(stream, flags);
  const owner = nameOf(flags.reference ?? flags.model ?? stream);
  return selectionFor(layout, { path: stream, owner }, flags, listeners);
}

/** From flags to all that a monitor needs before its first row. `stream` is a path, or what to call the source. */
export async function setUp<Flags extends SetupFlags>(
  stream: string,
  given: Flags,
  listeners: Listeners,
): Promise<Setup<Flags>> {
  const fitted = await withReference(await openFlags(given), listeners);
  if (fitted.model) metadataOf(fitted.model).notices?.forEach((notice) => listeners.onNotice(notice));
  return { ...fitted, selection: selectionOf(stream, fitted, listeners) };
}
