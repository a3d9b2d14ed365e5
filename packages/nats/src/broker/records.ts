import { type Format, seal, unseal } from '@mongeflow/drift/internal';
import { JetStreamApiCodes, JetStreamApiError } from '@nats-io/jetstream';
import { type KV, Kvm } from '@nats-io/kv';
import type { Broker } from './broker.js';

export interface Versioned<Value> {
  readonly value: Value;
  readonly revision: number;
}

const CONFLICTS: number[] = [
  JetStreamApiCodes.StreamWrongLastSequence,
  JetStreamApiCodes.StreamWrongLastSequenceUnknown,
];

/** The monitor's key-value bucket: small, versioned records that change by compare-and-set. */
export class Records {
  readonly #stream: string;
  readonly #prefix: string;

  private constructor(
    private readonly broker: Broker,
    private readonly bucket: KV,
  ) {
    this.#stream = `KV_${broker.names.bucket}`;
    this.#prefix = `$KV.${broker.names.bucket}.`;
  }

  static async open(broker: Broker, replicas = 1): Promise<Records> {
    // Direct reads may come from a replica that is behind.
    const open = (): Promise<KV> =>
      new Kvm(broker.client).create(broker.names.bucket, { history: 1, replicas, allow_direct: false });
    // Of two that make the bucket at once, one may be refused.
    return new Records(broker, await broker.persist('open the bucket', () => open().catch(open)));
  }

  /** Unlike `open`, this makes no bucket. */
  static async find(broker: Broker): Promise<Records | undefined> {
    const { bucket } = broker.names;
    const find = (): Promise<unknown> =>
      broker.manager.streams.info(`KV_${bucket}`).catch((error: unknown) => {
        if (error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamNotFound)
          return undefined;
        throw error;
      });
    return (await broker.persist('find the bucket', find)) ? Records.open(broker) : undefined;
  }

  async read<Value>(key: string, format: Format): Promise<Versioned<Value> | undefined> {
    const entry = await this.broker.persist(`read ${key}`, () => this.bucket.get(key));
    if (!entry) return undefined;
    const name = `the record ${key} of the bucket ${this.broker.names.bucket}`;
    return { value: unseal<Value>(format, entry.value, name), revision: entry.revision };
  }

  /** Writes only if the record is still at `revision`, or absent for 0, and then returns its new revision. */
  async swap(key: string, format: Format, value: object, revision: number): Promise<number | undefined> {
    const stamp = crypto.randomUUID();
    const bytes = seal(format, { ...value, stamp });
    const written = await this.broker.persist(`write ${key}`, () =>
      this.bucket.put(key, bytes, { previousSeq: revision }).catch((error: unknown) => {
        if (error instanceof JetStreamApiError && CONFLICTS.includes(error.code)) return undefined;
        throw error;
      }),
    );
    if (written !== undefined) return written;
    // The conflict may be with this very write, if its first answer was lost.
    const found = await this.read<{ stamp: string }>(key, format);
    return found?.value.stamp === stamp ? found.revision : undefined;
  }

  /** The first value that anyone proposed. */
  async settle<Value extends object>(key: string, format: Format, proposal: Value): Promise<Value> {
    for (;;) {
      const found = await this.read<Value>(key, format);
      if (found) return found.value;
      await this.swap(key, format, proposal, 0);
    }
  }

  async write(key: string, format: Format, value: object): Promise<void> {
    await this.broker.persist(`write ${key}`, () => this.bucket.put(key, seal(format, value)));
  }

  /** One attempt, whose outcome no one waits for. */
  tryToWrite(key: string, format: Format, value: object): void {
    this.bucket.put(key, seal(format, value)).catch(() => {});
  }

  /** The last tokens of the keys `GROUP.*`. */
  async list(group: string): Promise<string[]> {
    const start = `${this.#prefix}${group}.`;
    const { state } = await this.broker.persist(`list ${group}`, () =>
      this.broker.manager.streams.info(this.#stream, { subjects_filter: `${start}*` }),
    );
    return Object.keys(state.subjects ?? {}).map((subject) => subject.slice(start.length));
  }

  /** Unlike the bucket's own deletion, this leaves no marker behind. */
  erase(key: string): Promise<void> {
    return this.broker.remove({ stream: this.#stream, subject: this.#prefix + key });
  }
}
