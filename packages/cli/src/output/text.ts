/** Spells out control characters, which could otherwise move the cursor or reorder a line. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}

export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Four significant digits. */
export function formatNumber(value: number): string {
  const size = Math.abs(value);
  if (size === 0) return '0';
  if (size < 1e-3 || size >= 1e7) return value.toExponential(3);
  return size >= 1000 ? value.toFixed(0) : value.toPrecision(4);
}

export interface TableColumn {
  readonly title: string;
  readonly align: 'left' | 'right';
  readonly width: number;
}

export function tableRow(columns: readonly TableColumn[], cells: readonly string[]): string {
  const padded = columns.map(({ align, width }, k) => {
    const cell = printable(cells[k]);
    return align === 'left' ? cell.padEnd(width) : cell.padStart(width);
  });
  return padded.join('  ').trimEnd();
}

export function table(
  heads: readonly Omit<TableColumn, 'width'>[],
  rows: readonly (readonly string[])[],
): string {
  const lines = [heads.map(({ title }) => title), ...rows];
  const columns = heads.map((head, k) => ({
    ...head,
    width: lines.reduce((width, cells) => Math.max(width, printable(cells[k]).length), 0),
  }));
  return lines.map((cells) => tableRow(columns, cells)).join('\n');
}
