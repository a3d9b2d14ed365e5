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
  return store.view();
}
