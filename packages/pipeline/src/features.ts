import { type Column, type Frame, MongeflowError, type Notice } from '@mongeflow/base';
import { columnFinder, describeValue, requireKnownOptions, unknownColumn } from '@mongeflow/base/internal';
import { isAllMissing } from './columns.js';

/** Options of {@link chooseFeatures}. */
export interface FeatureOptions {
  /** The columns to use. Default: every usable one. */
  readonly columns?: readonly string[];
  readonly exclude?: readonly string[];
  /** Told of each column that is left out without having been excluded. */
  readonly onNotice?: (notice: Notice) => void;
}

function whyUnusable(column: Column, rows: number): string | undefined {
  if (isAllMissing(column, rows)) return 'it has no values in the reference';
  return column.kind === 'time' ? 'it holds times' : undefined;
}

/** The reference's columns that can be compared. Naming one in `columns` that cannot be is an error. */
export function chooseFeatures(reference: Frame, options: FeatureOptions = {}): Frame {
  requireKnownOptions(options, ['columns', 'exclude', 'onNotice'], 'chooseFeatures');
  const names = reference.columns.map(({ name }) => name);
  const find = columnFinder(names);
  function named(name: string): Column {
    const column = reference.columns[find(name)];
    if (!column) throw unknownColumn(name, names, 'the reference');
    return column;
  }
  const excluded = new Set(options.exclude?.map(named));
  const columns = [...new Set(options.columns?.map(named) ?? reference.columns)].filter((column) => {
    if (excluded.has(column)) return false;
    const reason = whyUnusable(column, reference.rows);
    if (reason === undefined) return true;
    const name = describeValue(column.name);
    if (options.columns)
      throw new MongeflowError('unsupported-column', `column ${name} is unusable: ${reason}`);
    options.onNotice?.({ code: 'column-left-out', message: `column ${name} is left out: ${reason}` });
    return false;
  });
  if (columns.length === 0) {
    throw new MongeflowError(
      'empty-samples',
      'the reference has no usable column left; expected at least one',
    );
  }
  return { rows: reference.rows, columns };
}
