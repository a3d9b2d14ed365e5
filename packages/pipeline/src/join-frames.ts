import type { Frame, Notice } from '@mongeflow/base';
import { Notices } from './notices.js';
import { FrameStore } from './windowing/frame-store.js';
import { Schema, schemaOf } from './windowing/schema.js';

/** The rows of some frames of one stream, whose columns are held to the first one's as `windows` holds them. */
export function joinFrames(frames: readonly Frame[], onNotice?: (notice: Notice) => void): Frame {
  const schema = new Schema(schemaOf(frames[0]), new Notices(onNotice));
  const store = new FrameStore();
  for (const frame of frames) {
    store.append({ rows: frame.rows, columns: schema.conform(frame, store.rows) }, 0, frame.rows);
  }
  // A unit shows only from the first frame that has a value with it.
  const units = new Map(
    frames.flatMap(({ columns }) =>
      columns.flatMap((column) => ('unit' in column ? [[column.name, column.unit]] : [])),
    ),
  );
  const { rows, columns } = store.view();
  return {
    rows,
    columns: columns.map((column) =>
      column.kind === 'number' && units.has(column.name)
        ? { ...column, unit: units.get(column.name) }
        : column,
    ),
  };
}
