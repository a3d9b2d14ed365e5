import { seal, unseal } from '@mongeflow/drift/internal';
import type { Broker } from '../broker/broker.js';
import { within } from '../broker/names.js';
import { readPieces, writePieces } from '../broker/pieces.js';
import { CHECKPOINT, type Checkpoint, type Position } from '../formats.js';
import type { Lease } from './lease.js';

/** Removes covered input from the broker. That is safe however late it is done, since checkpoints only advance. */
async function acknowledge(broker: Broker, partition: number, { sequence, spent }: Position): Promise<void> {
  const { names } = broker;
  await broker.remove({ stream: names.rows(partition).stream }, sequence);
  for (const token of spent) await broker.remove(within(names.pieces, 'rows', partition, token, '*'));
}

export async function loadCheckpoint(
  broker: Broker,
  { partition, record }: Lease,
): Promise<Checkpoint | undefined> {
  if (!record.checkpoint) return undefined;
  const bytes = await readPieces(broker, within(broker.names.pieces, 'state', partition), record.checkpoint);
  const checkpoint = unseal<Checkpoint>(CHECKPOINT, bytes, `the checkpoint of partition ${partition}`);
  // Its writer may have died before it could.
  await acknowledge(broker, partition, checkpoint.position);
  return checkpoint;
}

/** The pieces have a fresh name, and count for nothing until the lease's compare-and-set points to them. */
export async function saveCheckpoint(broker: Broker, lease: Lease, checkpoint: Checkpoint): Promise<void> {
  const shelf = within(broker.names.pieces, 'state', lease.partition);
  await lease.confirm();
  const { firstSequence, ...pieces } = await writePieces(broker, shelf, seal(CHECKPOINT, checkpoint));
  await lease.write({ checkpoint: pieces });
  // Any later checkpoint has higher sequences, so even a worker that is paused here cannot remove it.
  await broker.remove(within(shelf, '>'), firstSequence);
  await acknowledge(broker, lease.partition, checkpoint.position);
}
