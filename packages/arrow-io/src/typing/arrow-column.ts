import { MongeflowError } from '@mongeflow/base';
import {
  describeValue,
  mayBeNumbers,
  plainLabel,
  respell,
  spellerFor,
  unitsAgree,
} from '@mongeflow/base/internal';
import { type Data, type Field, Type } from 'apache-arrow';
import { kindOf, LABELS, UNIT } from '../columns/arrow-types.js';
import type { NamedData } from '../columns/named-batch.js';
import { textData } from '../columns/to-arrow.js';
import { otherUnit, type Reporter } from '../text/faults.js';
import { Lookahead } from '../text/lookahead.js';
import { MissingValues } from '../text/missing.js';
import { TextColumn } from '../text/text-column.js';
import { type ColumnType, isDatum, judgeType, ROWS_FOR_TYPE } from './column-type.js';
import { cellsOf, labelsOf } from './number-labels.js';

/** Where a batch starts in its input, and what is wrong with its rows. */
export interface BatchRows {
  readonly first: number;
  readonly faults: Map<number, string>;
}

/** Gives a column that has an Arrow type the type that is meant. Strings that hold values are read as cells of text are. */
export class ArrowColumn {
  /** Null once the strings have proved to be labels. */
  #reader: TextColumn | null | undefined;

  constructor(
    readonly reporter: Reporter,
    readonly stated: ColumnType | undefined,
    /** Whether strings whose type is not stated are judged. */
    readonly judges: boolean,
  ) {}

  /** The column to put in its place, if any. */
  convert({ name, metadata }: Field, data: Data, rows: BatchRows): NamedData | undefined {
    const { stated } = this;
    const kind = data.type.typeId === Type.Null ? undefined : kindOf(data.type);
    if (kind === undefined || kind === 'embedding') return undefined;
    if (this.reporter.options.reading === 1 && !stated?.isKey)
      return kind === 'category' ? { name, data, metadata: new Map([[LABELS, '']]) } : undefined;
    if (stated?.kind === 'category') {
      const spell = spellerFor(stated.labels);
      if (kind === 'category' && (spell === plainLabel || metadata.has(LABELS))) return undefined;
      // Against a reference of words, numbers are a fault that the comparison names.
      if (kind === 'number' && !stated.isAsked && !mayBeNumbers(stated.labels ?? [])) return undefined;
      return {
        name,
        data: textData(cellsOf(respell(labelsOf(data), spell))),
        metadata: new Map([[LABELS, '']]),
      };
    }
    const unit = metadata.get(UNIT);
    if (
      kind === 'number' &&
      stated?.kind === 'number' &&
      !unitsAgree(unit, stated.unit) &&
      data.nullCount < data.length
    ) {
      const fault = `has numbers ${otherUnit(unit, stated.unit, 'the reference')}`;
      throw new MongeflowError(
        'invalid-input',
        `${this.reporter.file} column ${describeValue(name)} ${fault}`,
      );
    }
    if (kind !== 'category' || (!stated && (!this.judges || metadata.has(LABELS)))) return undefined;
    if (this.#reader === undefined) this.#choose(name, data);
    return this.#reader ? this.#read(this.#reader, cellsOf(labelsOf(data)), rows) : undefined;
  }

  #choose(name: string, data: Data): void {
    const { reporter, stated } = this;
    if (data.nullCount === data.length) return;
    const missing = new MissingValues(reporter.options.missingValues);
    const cells = cellsOf(
      labelsOf(data.nullCount > 0 ? data : data.slice(0, Math.min(data.length, ROWS_FOR_TYPE))),
    );
    const values = cells
      .map((cell) => cell.trim())
      .filter((cell) => !missing.has(cell))
      .slice(0, ROWS_FOR_TYPE);
    const judged = values.length > 0 ? judgeType(values, !stated) : undefined;
    const fits = judged?.kind !== 'category' || values.some(isDatum);
    const type = stated && fits ? stated : judged;
    const context = { reporter, ahead: new Lookahead(false), doubtsPoints: false };
    this.#reader = type && type.kind !== 'category' ? new TextColumn(name, 0, context, type) : null;
  }

  #read(reader: TextColumn, cells: string[], { first, faults }: BatchRows): NamedData {
    const { ahead } = reader.context;
    Object.assign(ahead, { rows: cells.map((cell) => [cell]), ended: true });
    reader.startBatch(cells.length);
    cells.forEach((cell, row) => {
      ahead.position = row;
      const fault = reader.set(row, cell, { line: first + row, isRow: true });
      if (typeof fault === 'string') faults.set(row, fault);
    });
    return reader.finishBatch(cells.length);
  }
}
