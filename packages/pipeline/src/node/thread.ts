import { Worker } from 'node:worker_threads';
import { MongeflowError } from '@mongeflow/base';
import { type BirpcReturn, createBirpc } from 'birpc';
import type { Outcome, Request, Setup, WorkerCalls } from './protocol.js';

// Run as a file, a worker would be refused the `--input-type` that it inherits from `node --eval`.
const BOOT = `import(${JSON.stringify(new URL('./worker.js', import.meta.url).href)})`;

/** A small nursery is collected often, which frees the rows of past windows before they pile up. */
const NURSERY_MEGABYTES = 6;

interface Running {
  readonly worker: Worker;
  readonly calls: BirpcReturn<WorkerCalls>;
}

/** One worker. It starts when a session joins, and keeps the process alive only while it owes an answer. */
export class Thread {
  /** The milliseconds of work that it is thought to have in hand, for all sessions. */
  load = 0;
  #running: Running | undefined;
  #failure: MongeflowError | undefined;
  #owed = 0;
  readonly #sessions = new Set<number>();

  get isUsable(): boolean {
    return this.#failure === undefined;
  }

  /** Has the worker start and load a session's operators, unless it has. */
  join(setup: Setup): Running {
    const running = (this.#running ??= this.#start());
    if (!this.#sessions.has(setup.session)) void running.calls.open(setup);
    this.#sessions.add(setup.session);
    return running;
  }

  async estimate(setup: Setup, request: Request): Promise<Outcome[]> {
    if (this.#failure) throw this.#failure;
    const { worker, calls } = this.join(setup);
    if (this.#owed++ === 0) worker.ref();
    try {
      return await calls.estimate(setup.session, request);
    } finally {
      if (--this.#owed === 0) this.#running?.worker.unref();
    }
  }

  /** When the last session leaves, the worker is stopped in the middle of whatever it does. */
  leave(session: number): void {
    if (!this.#sessions.delete(session) || !this.#running) return;
    const { worker, calls } = this.#running;
    if (this.#sessions.size > 0) return void calls.close(session);
    this.#running = undefined;
    calls.$close();
    void worker.terminate();
  }

  #start(): Running {
    const worker = new Worker(BOOT, {
      eval: true,
      resourceLimits: { maxYoungGenerationSizeMb: NURSERY_MEGABYTES },
    });
    const calls = createBirpc<WorkerCalls>(
      {},
      {
        post: (message) => worker.postMessage(message, buffersOf(message.a[1])),
        on: (listener) => void worker.on('message', listener),
        eventNames: ['open', 'close'],
        timeout: -1,
      },
    );
    let cause: Error | undefined;
    worker.on('error', (error: Error) => (cause = error));
    // Not at the error: answers that were sent before it arrive before the exit.
    worker.on('exit', (status) => {
      if (this.#running?.worker !== worker) return;
      const reason = cause?.message ?? `it exited with status ${status}`;
      this.#failure = new MongeflowError('thread-failed', `a worker thread stopped: ${reason}`, { cause });
      this.#running = undefined;
      calls.$close(this.#failure);
    });
    worker.unref();
    return { worker, calls };
  }
}

/** A request's rows are copies made for it, so they can be handed over. */
function buffersOf(request: Request | undefined): ArrayBuffer[] {
  const { entering, reference } = request?.parcel ?? {};
  return [entering, reference].flatMap((rows) => (rows ? [rows.data.buffer as ArrayBuffer] : []));
}
