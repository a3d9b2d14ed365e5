import type { Cause, Explanation } from '@mongeflow/drift';
import { milliseconds, type RecordOf } from '../records.js';
import type { Point } from './points.js';

const MOST_INCIDENTS = 1000;
const MOST_CAUSES = 10;

export interface Incident {
  readonly key?: string;
  /** Absent where only its end was seen. */
  readonly opened?: {
    readonly row: number;
    readonly onset: number;
    readonly causes: readonly Cause[];
    readonly unusualRows: Explanation['unusualRows'];
    readonly window?: Point;
  };
  readonly onsetTime?: number;
  /** `unseen`: another opened, so this one ended while records were missed. */
  ended?: {
    readonly row: number;
    readonly time?: number;
    readonly reason: 'recovered' | 'rebaselined' | 'unseen';
  };
  /** Records were missed while it was open, and no window has drifted since. */
  mayHaveEnded?: boolean;
}

/** The latest incidents, and all that are open. */
export class Incidents {
  constructor(
    public all: Incident[] = [],
    public forgotten = 0,
  ) {}

  openFor(key: string | undefined): Incident | undefined {
    return this.all.findLast((incident) => incident.key === key && !incident.ended);
  }

  /** `latest` is the segment's latest window, which is the one that the record is about unless that was missed. */
  add(record: RecordOf<'incident'>, latest: Point | undefined): void {
    const { key, row } = record;
    const [onsetTime, time] = record.time?.map(milliseconds) ?? [];
    const open = this.openFor(key);
    if (record.state === 'open') {
      if (open?.opened?.row === row) return;
      const { onset, causes, unusualRows } = record;
      if (open) open.ended = { row: onset, time: onsetTime, reason: 'unseen' };
      const window = latest?.rows[1] === row ? latest : undefined;
      this.all.push({
        key,
        onsetTime,
        opened: { row, onset, causes: causes.slice(0, MOST_CAUSES), unusualRows, window },
      });
    } else {
      const ended = { row, time, reason: record.reason };
      if (open) open.ended = ended;
      else this.all.push({ key, onsetTime, ended });
    }
    const oldest = this.all.length > MOST_INCIDENTS ? this.all.findIndex(({ ended }) => ended) : -1;
    if (oldest >= 0) this.forgotten += this.all.splice(oldest, 1).length;
  }

  /** Undoes what a segment's windows did from `row` on. */
  rewind(key: string | undefined, row: number): void {
    this.all = this.all.filter(
      (incident) => incident.key !== key || ((incident.opened ?? incident.ended)?.row ?? 0) < row,
    );
    for (const incident of this.all)
      if (incident.key === key && incident.ended && incident.ended.row >= row) delete incident.ended;
  }

  doubt(): void {
    for (const incident of this.all) if (!incident.ended) incident.mayHaveEnded = true;
  }
}
