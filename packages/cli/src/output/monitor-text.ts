import type { MonitorRecord } from '../records.js';
import { caveats } from './estimate-notes.js';
import { counted, formatCount, formatNumber, type TableColumn, tableRow } from './text.js';

/** Makes the function that turns records into the lines of a table, which is printed as it grows. */
export function monitorText(): (record: Exclude<MonitorRecord, { type: 'notice' }>) => string {
  let columns: TableColumn[] | undefined;
  return (record) => {
    if (record.type === 'summary') {
      const leftover = record.leftover > 0 ? `; ${counted(record.leftover, 'row')} in no window` : '';
      return `${counted(record.rows, 'row')}, ${counted(record.updates, 'update')}${leftover}`;
    }
    const estimates = Object.entries(record.estimates);
    const isFirst = columns === undefined;
    columns ??= [
      { title: 'rows', align: 'left', width: 21 },
      ...estimates.map(([title]) => ({ title, align: 'right' as const, width: 10 })),
      { title: '', align: 'left', width: 0 },
    ];
    const cells = [
      record.rows.map(formatCount).join('-'),
      ...estimates.map(([, { distance }]) => formatNumber(distance)),
      estimates
        .flatMap(([name, estimate]) => caveats(estimate).map((caveat) => `${name} ${caveat}`))
        .join('; '),
    ];
    const titles = columns.map(({ title }) => title);
    return (isFirst ? `${tableRow(columns, titles)}\n` : '') + tableRow(columns, cells);
  };
}
