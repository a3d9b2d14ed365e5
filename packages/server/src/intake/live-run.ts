import type { Frame } from '@mongeflow/base';
import type { MonitorEvent, MonitorModel, NoticeEvent, SummaryEvent } from '@mongeflow/drift';
import { type CheckpointEvent, runMonitor, type RunOptions } from '@mongeflow/drift/rx';
import { pull } from '@mongeflow/pipeline';
import { Subject, type Subscription } from 'rxjs';

export type Results = Record<string, unknown>;
export type MonitorOptions = Pick<RunOptions<Results>, 'estimates' | 'threads' | 'profile'>;

/** The monitor passes notices on in their turn, so this one comes out once all rows before it are judged. */
const DONE: NoticeEvent = { type: 'notice', code: 'done', message: '' };
/** Checkpoints are wanted only between requests. */
const ON_REQUEST_ONLY = { updates: Number.MAX_SAFE_INTEGER, seconds: 86_400 };

type Output = MonitorEvent<Results> | CheckpointEvent;

/** `runMonitor` as calls, of which one may be under way at a time. After one fails, the run is of no more use. */
export class LiveRun {
  /** The summary so far. */
  totals!: SummaryEvent;
  readonly #requests = new Subject<void>();
  readonly #subscription: Subscription;
  readonly #inputs: (readonly Frame[] | undefined)[] = [];
  #wake = (): void => undefined;
  #listener: { next(output: Output): void; error(error: unknown): void } | undefined;
  #failure: { error: unknown } | undefined;

  constructor(model: MonitorModel, options: MonitorOptions, resume: Uint8Array | undefined) {
    const checkpoints = { ...ON_REQUEST_ONLY, requests: this.#requests };
    this.#subscription = pull(this.#source())
      .pipe(
        runMonitor<Results>(model, {
          ...options,
          checkpoints,
          resume,
          onTotals: (totals) => (this.totals = totals),
        }),
      )
      .subscribe({
        next: (output) => this.#listener?.next(output),
        error: (error: unknown) => {
          this.#failure = { error };
          this.#listener?.error(error);
        },
      });
  }

  /** `onEvent` may throw, to give up. */
  async push(frames: readonly Frame[], onEvent: (event: MonitorEvent<Results>) => void): Promise<void> {
    await this.#until(
      () => this.#send(frames),
      (output) => {
        if (output !== DONE && output.type !== 'checkpoint') onEvent(output);
        return output === DONE;
      },
    );
  }

  async checkpoint(): Promise<CheckpointEvent> {
    const isCheckpoint = ({ type }: Output): boolean => type === 'checkpoint';
    return (await this.#until(() => this.#requests.next(), isCheckpoint)) as CheckpointEvent;
  }

  /** Ends the stream, which gives the unfinished windows and the summary. */
  async end(onEvent: (event: MonitorEvent<Results>) => void): Promise<void> {
    await this.#until(
      () => this.#send(undefined),
      (output) => {
        if (output.type !== 'checkpoint') onEvent(output);
        return output.type === 'summary';
      },
    );
  }

  stop(): void {
    this.#subscription.unsubscribe();
    this.#send(undefined);
  }

  #send(frames: readonly Frame[] | undefined): void {
    this.#inputs.push(frames);
    this.#wake();
  }

  async *#source(): AsyncGenerator<Frame | NoticeEvent> {
    for (;;) {
      if (this.#inputs.length === 0) await new Promise<void>((resolve) => (this.#wake = resolve));
      const frames = this.#inputs.shift();
      if (!frames) return;
      yield* frames;
      yield DONE;
    }
  }

  #until(start: () => void, isLast: (output: Output) => boolean): Promise<Output> {
    return new Promise<Output>((resolve, reject) => {
      if (this.#failure) return reject(this.#failure.error);
      this.#listener = {
        error: reject,
        next(output) {
          try {
            if (isLast(output)) resolve(output);
          } catch (error) {
            reject(error);
          }
        },
      };
      start();
    }).finally(() => (this.#listener = undefined));
  }
}
