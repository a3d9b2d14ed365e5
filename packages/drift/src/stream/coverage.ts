type Key = string | undefined;

/** Some rows of one key, by their numbers: those listed, or else all from `first` up to `end`. */
export interface RowSet {
  readonly first: number;
  readonly end: number;
  readonly numbers?: Float64Array;
}

/** Part of the saved state. */
export interface CoverageState {
  /** Windows that got a verdict. */
  verdicts: number;
  /** Rows that windows have left behind with no verdict. */
  undecided: number;
  /** For each key, the rows of its latest window that was judged or set aside, and those of its latest window that have none so far. */
  readonly keys: Map<Key, { readonly judged?: RowSet; readonly waiting: readonly number[] }>;
}

function membership(rows: RowSet | undefined): (row: number) => boolean {
  if (!rows?.numbers) return (row) => rows !== undefined && row >= rows.first && row < rows.end;
  const numbers = new Set(rows.numbers);
  return (row) => numbers.has(row);
}

function countOutside(rows: readonly number[], set: RowSet): number {
  if (rows.length === 0) return 0;
  const isInside = membership(set);
  return rows.filter((row) => !isInside(row)).length;
}

/** Counts the rows whose windows all went without a verdict. One verdict is enough for a row of sliding windows. */
export class Coverage {
  constructor(readonly state: CoverageState = { verdicts: 0, undecided: 0, keys: new Map() }) {}

  get undecided(): number {
    let rows = this.state.undecided;
    for (const { waiting } of this.state.keys.values()) rows += waiting.length;
    return rows;
  }

  /** Takes each of a key's windows in turn. */
  add(key: Key, rows: RowSet, outcome: 'verdict' | 'no-verdict' | 'set-aside'): void {
    const { state } = this;
    const { judged, waiting = [] } = state.keys.get(key) ?? {};
    state.undecided += countOutside(waiting, rows);
    if (outcome === 'verdict') state.verdicts++;
    if (outcome !== 'no-verdict') {
      state.keys.set(key, { judged: rows, waiting: [] });
      return;
    }
    const numbers =
      rows.numbers ?? Float64Array.from({ length: rows.end - rows.first }, (_, i) => rows.first + i);
    const wasJudged = membership(judged);
    state.keys.set(key, { judged, waiting: [...numbers].filter((row) => !wasJudged(row)) });
  }
}
