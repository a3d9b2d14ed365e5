import type { Estimate } from '../methods.js';
import { caveats, details } from './estimate-notes.js';
import { counted, formatNumber, printable, table } from './text.js';

export interface ComparisonReport {
  readonly estimates: Record<string, Estimate>;
  readonly columns: readonly { name: string }[];
}

export function comparisonText(
  { estimates, columns }: ComparisonReport,
  inputs: readonly { name: string; rows: number }[],
  scale: 'standard' | 'none',
): string {
  const heading = inputs.map(({ name, rows }) => `${name} (${counted(rows, 'row')})`).join(' against ');
  const units = scale === 'standard' ? `standard deviations of ${inputs[0].name}` : "the data's own units";
  const distances = table(
    [
      { title: 'method', align: 'left' },
      { title: 'distance', align: 'right' },
      { title: '', align: 'left' },
    ],
    Object.entries(estimates).map(([name, estimate]) => [
      name,
      formatNumber(estimate.distance),
      [...details(estimate), ...caveats(estimate)].join('; '),
    ]),
  );
  return [
    printable(heading),
    printable(`${counted(columns.length, 'column')}, in ${units}`),
    '',
    distances,
  ].join('\n');
}
