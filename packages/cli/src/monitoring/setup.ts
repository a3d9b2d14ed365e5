import { type Frame, MongeflowError, type Notice } from '@mongeflow/base';
import { columnFinder, describeValue } from '@mongeflow/base/internal';
import { fitMonitor, type MonitorModel, openModel } from '@mongeflow/drift';
import {
  type ColumnFlags,
  type Layout,
  layoutOf,
  ownSelection,
  readLayout,
  requireOneRoleEach,
  selectionFor,
} from '../features.js';
import { readBytes } from '../files.js';
import { type Listeners, nameOf, type Selection } from '../inputs.js';
import { checkMonitorFlags, type MonitorFlags, settingsOf } from './flags.js';
import { asMetadata, metadataOf, withModelFlags } from './model-flags.js';

export type SetupFlags = MonitorFlags & ColumnFlags;

export interface Setup<Flags extends SetupFlags = SetupFlags> {
  /** Absent without `--model` or `--reference`: the stream's first rows are then to make it. */
  readonly model?: MonitorModel;
  /** With the model's filled in. */
  readonly flags: Flags;
  /** How to read the stream. */
  readonly selection: Selection;
}

/** A model of the reference at `path`. What there is to say of the reference is told, and kept in the model. */
export async function fitReference(
  path: string,
  flags: SetupFlags,
  listeners: Listeners,
): Promise<MonitorModel> {
  const notices: Notice[] = [];
  function onNotice(notice: Notice): void {
    notices.push(notice);
    listeners.onNotice(notice);
  }
  const { reference, layout } = await readLayout(path, flags, { ...listeners, onNotice });
  return fitMonitor(reference, settingsOf(flags), asMetadata(flags, { layout, notices }));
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
export async function openFlags<Flags extends SetupFlags>(
  given: Flags,
): Promise<{ flags: Flags; model?: MonitorModel }> {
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

/** From flags to all that a monitor needs before its first row. `stream` is a path, or what to call the source. */
export async function setUp<Flags extends SetupFlags>(
  stream: string,
  given: Flags,
  listeners: Listeners,
): Promise<Setup<Flags>> {
  const { flags, model: opened } = await openFlags(given);
  if (opened) metadataOf(opened).notices?.forEach((notice) => listeners.onNotice(notice));
  const model =
    flags.reference === undefined ? opened : await fitReference(flags.reference, flags, listeners);
  const layout = model && layoutIn(model);
  const owner = nameOf(flags.reference ?? flags.model ?? stream);
  const selection = layout
    ? selectionFor(layout, { path: stream, owner }, flags, listeners)
    : ownSelection(stream, flags);
  return { model, flags, selection };
}
