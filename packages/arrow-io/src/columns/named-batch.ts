import { type Data, Field, makeData, RecordBatch, Schema, Struct } from 'apache-arrow';

export interface NamedData {
  readonly name: string;
  readonly data: Data;
  readonly metadata?: Map<string, string>;
}

export function namedBatch(
  columns: readonly NamedData[],
  length: number,
  schemaMetadata?: Map<string, string>,
): RecordBatch {
  const fields = columns.map(({ name, data, metadata }) => new Field(name, data.type, true, metadata));
  const children = columns.map(({ data }) => data);
  return new RecordBatch(
    new Schema(fields, schemaMetadata),
    makeData({ type: new Struct(fields), length, children }),
  );
}
