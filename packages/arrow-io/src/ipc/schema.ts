import { type Field, type MetadataVersion, Schema } from 'apache-arrow';
import type { Field as FlatField } from 'apache-arrow/fb/field';
import type { Schema as FlatSchema } from 'apache-arrow/fb/schema';
import { Type as FlatType } from 'apache-arrow/fb/type';
import { UNREAD_TYPE } from '../columns/arrow-types.js';

/** The types that apache-arrow throws on, and how many buffers each has besides those of its children. */
const BUFFER_COUNTS = new Map([
  ['ListView', 3],
  ['LargeListView', 3],
  ['RunEndEncoded', 0],
]);

export const skippedBufferCount = (field: Field): number | undefined =>
  BUFFER_COUNTS.get(field.metadata.get(UNREAD_TYPE) ?? '');

const overriding = <Base extends object>(base: Base, methods: object): Base =>
  Object.assign(Object.create(base), methods);

/** Shows such a type to the library as a struct of its children, with its real name in the metadata. */
function disguised(field: FlatField | null): FlatField | null {
  if (!field) return null;
  const children = (i: number): FlatField | null => disguised(field.children(i));
  const name = FlatType[field.typeType()];
  if (!BUFFER_COUNTS.has(name)) return overriding(field, { children });
  return overriding(field, {
    children,
    typeType: () => FlatType.Struct_,
    customMetadataLength: () => 1,
    customMetadata: () => ({ key: () => UNREAD_TYPE, value: () => name }),
  });
}

export function decodeSchema(flat: FlatSchema, version: MetadataVersion): Schema {
  if (flat.endianness() !== 0) throw new Error('it is big-endian; expected little-endian');
  return Schema.decode(
    overriding(flat, { fields: (i: number) => disguised(flat.fields(i)) }),
    new Map(),
    version,
  );
}
