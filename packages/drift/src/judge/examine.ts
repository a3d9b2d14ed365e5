import type { Frame } from '@mongeflow/base';
import type { Calibration } from '../calibration/calibrate.js';
import type { ColumnReport } from '../events.js';
import { type Lanes, lanesOf, ownLaneCount } from '../signals/features.js';
import { type Totals, totalsOf } from '../signals/totals.js';
import { reportOn } from './column-reports.js';
import { type Finding, findingsOf } from './findings.js';
import { type Plan, planFor } from './plan.js';

/** Some rows, put to every test. */
export class Examination {
  readonly plan: Plan;
  readonly totals: Totals;
  readonly findings: readonly Finding[];
  readonly columns: readonly ColumnReport[];
  #lanes: Lanes | undefined;

  /** The frame has the features' columns, in their order. Its totals are worked out unless they are given. */
  constructor(
    readonly calibration: Calibration,
    readonly frame: Frame,
    totals?: Totals,
  ) {
    this.plan = planFor(calibration, frame.rows);
    this.totals = totals ?? totalsOf(calibration.tests, this.lanes);
    this.findings = findingsOf(calibration, this.plan, this.totals);
    this.columns = calibration.features.map((feature, k) => reportOn(feature, frame.columns[k]));
  }

  get lanes(): Lanes {
    return (this.#lanes ??= lanesOf(this.calibration.features, this.frame));
  }

  /** The lanes of one feature's own rows, without the work for all the others. */
  lanesOfFeature(place: number): Lanes {
    const feature = this.calibration.features[place];
    const frame = { rows: this.frame.rows, columns: [this.frame.columns[place]] };
    const [lanes, first] = this.#lanes ? [this.#lanes, feature.lane] : [lanesOf([feature], frame), 0];
    return lanes.slice(first, first + ownLaneCount(feature));
  }
}
