import { MongeflowError } from '@mongeflow/base';
import {
  CompressionType,
  type Data,
  type DataType,
  makeData,
  RecordBatch,
  type Schema,
  Struct,
  Vector,
} from 'apache-arrow';
import type { RecordBatch as BatchHeader } from 'apache-arrow/ipc/metadata/message';
import { VectorLoader } from 'apache-arrow/visitor/vectorloader';
import { MAX_BATCH_ROWS } from '../limits.js';
import { decoding, type IpcMessage } from './messages.js';

/** Turns the messages that follow a schema into batches. The batches are views of the messages' bodies. */
export class BatchDecoder {
  #dictionaries = new Map<number, Vector>();
  #batches = 0;

  constructor(
    readonly schema: Schema,
    readonly name: string,
  ) {}

  get hasDictionaries(): boolean {
    return [...this.schema.dictionaries.keys()].every((id) => this.#dictionaries.has(id));
  }

  /** A batch, or nothing if the message is a dictionary for later batches. */
  decode({ metadata, body, position }: IpcMessage): RecordBatch | undefined {
    return decoding(this.name, position, () => {
      if (metadata.isDictionaryBatch()) {
        const { id, isDelta, data } = metadata.header();
        const type = this.schema.dictionaries.get(id);
        if (!type) throw new Error(`no column uses dictionary ${id}`);
        const values = new Vector(this.#load(data, body, [type]));
        const earlier = isDelta ? this.#dictionaries.get(id) : undefined;
        this.#dictionaries.set(id, earlier?.concat(values) ?? values);
        return undefined;
      }
      const message: IpcMessage['metadata'] = metadata;
      if (!message.isRecordBatch()) throw new Error('expected a record batch or a dictionary');
      const header = message.header();
      const { fields } = this.schema;
      const types = fields.map((field) => field.type);
      const children = this.#load(header, body, types);
      this.#batches++;
      const data = makeData({ type: new Struct(fields), length: header.length, children });
      return new RecordBatch(this.schema, data, message.metadata);
    });
  }

  /** An empty batch if there was no other, so that the columns are known. */
  finish(): RecordBatch[] {
    return this.#batches > 0 ? [] : [new RecordBatch(this.schema, undefined)];
  }

  #load(header: BatchHeader, body: Uint8Array, types: DataType[]): Data[] {
    const { length, nodes, buffers, compression, variadicBufferCounts } = header;
    if (compression) {
      throw new MongeflowError(
        'invalid-input',
        `${this.name} is Arrow compressed with ${CompressionType[compression.type]}, which is not supported; ` +
          `write it with compression='uncompressed'`,
      );
    }
    if (length < 0 || length > MAX_BATCH_ROWS)
      throw new Error(`a batch has ${length} rows; expected 0 to ${MAX_BATCH_ROWS}`);
    if (buffers.some((part) => part.offset < 0 || part.length < 0 || part.offset + part.length > body.length))
      throw new Error('a buffer lies outside its message');
    const version = this.schema.metadataVersion;
    const loader = new VectorLoader(body, nodes, buffers, this.#dictionaries, version, variadicBufferCounts);
    const columns = loader.visitMany(types);
    // The library would pad a short column with nulls.
    if (columns.some((column) => column.length !== length))
      throw new Error(`a column does not have its batch's ${length} rows`);
    return columns;
  }
}
