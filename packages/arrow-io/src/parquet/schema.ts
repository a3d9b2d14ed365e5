import { type DataType, Type } from 'apache-arrow';
import type { FileMetaData, SchemaElement, SchemaTree } from 'hyparquet';
import { parquetSchema } from 'hyparquet/src/metadata.js';
import { kindOf } from '../columns/arrow-types.js';
import { decodeMessage } from '../ipc/metadata.js';
import { type LeafType, leafTypeOf } from './leaf-types.js';

/** The stored column behind a plain column or a list of numbers. */
export interface Leaf extends LeafType {
  readonly element: SchemaElement;
  /** Its place among a row group's chunks. */
  readonly chunk: number;
  /** The definition level of a value that is not null. */
  readonly valueLevel: number;
  /** In a list, the lowest definition level that stands for an item. Otherwise 0. */
  readonly itemLevel: number;
}

export interface ParquetColumn {
  readonly name: string;
  /** Absent if the type is not supported. */
  readonly leaf?: Leaf;
  readonly typeName: string;
}

const leafCount = ({ children }: SchemaTree): number =>
  children.length === 0 ? 1 : children.reduce((sum, child) => sum + leafCount(child), 0);

/** Parquet has no durations: Arrow's writers store them as integers, and their own schema beside them. */
function writtenTypes({ key_value_metadata: entries }: FileMetaData): Map<string, DataType> {
  const encoded = entries?.find(({ key }) => key === 'ARROW:schema')?.value;
  if (!encoded) return new Map();
  const bytes = Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
  const message = decodeMessage(bytes.subarray(bytes[3] === 0xff ? 8 : 4));
  return new Map(message.isSchema() ? message.header().fields.map(({ name, type }) => [name, type]) : []);
}

function leafOf(column: SchemaTree, chunk: number, written?: DataType): Leaf | undefined {
  const path = [column];
  for (let node = column; node.children.length > 0;) path.push((node = node.children[0]));
  const { element } = path[path.length - 1];
  const levels = path
    .map((node) => node.element.repetition_type)
    .filter((repetition) => repetition !== 'REQUIRED');
  const itemLevel = levels.indexOf('REPEATED') + 1;
  const isList = column.element.converted_type === 'LIST' || column.element.logical_type?.type === 'LIST';
  const isNested =
    leafCount(column) > 1 || path.length > (isList ? 3 : 1) || levels.includes('REPEATED', itemLevel);
  const type = leafTypeOf(element, written?.children?.[0]?.type ?? written);
  if (isNested || !type) return undefined;
  if (itemLevel > 0 && (kindOf(type.type) !== 'number' || type.type.typeId === Type.Null)) return undefined;
  return { ...type, element, chunk, valueLevel: levels.length, itemLevel };
}

export function columnsOf(metadata: FileMetaData): ParquetColumn[] {
  const written = writtenTypes(metadata);
  let chunks = 0;
  return parquetSchema(metadata).children.map((column) => {
    const { name, logical_type: logical, converted_type: converted, type } = column.element;
    if (typeof name !== 'string') throw new Error('a column has no name');
    const leaf = leafOf(column, chunks, written.get(name));
    chunks += leafCount(column);
    return { name, leaf, typeName: logical?.type ?? converted ?? type ?? 'STRUCT' };
  });
}
