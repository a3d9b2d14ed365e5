import { Observable, type OperatorFunction } from 'rxjs';
import { emittingGate, Gate, withinGate } from '../gate.js';
import { Turns } from '../turns.js';
import { subscribeUpstream } from './subscribe-upstream.js';

/** The work of one subscription to a stage. Outputs are drawn one at a time, as the next stage is ready. */
export interface Steps<In, Out> {
  step(item: In): Iterable<Out | Promise<Out>>;
  /** The last outputs, once the source has completed. */
  end?(): Iterable<Out>;
  /** Copies an item from a source that cannot wait, and so may reuse the item's memory before it is read. */
  keep?(item: In): In;
  /** Lets the stages before this one go on while `waiting` items are unfinished here. By default they wait. */
  hasRoom?(waiting: number): boolean;
}

/**
 * An operator that takes part in back-pressure: it emits only while its own gate is open, and holds the gates
 * before it while it has work in hand. It is synchronous as long as nothing has to wait.
 */
export function stage<In, Out>(start: (gate: Gate) => Steps<In, Out>): OperatorFunction<In, Out> {
  return (source) =>
    new Observable((subscriber) => {
      const gate = new Gate(false);
      const turns = new Turns();
      const steps = start(gate);
      const backlog: Iterator<Out | Promise<Out>>[] = [];
      const held = new Set<Gate>();
      const dropsCounted = new WeakMap<Gate, number>();
      let busy = false;

      function countDrops(before: Gate): void {
        gate.dropped += before.dropped - (dropsCounted.get(before) ?? 0);
        dropsCounted.set(before, before.dropped);
      }

      function releaseAll(): void {
        for (const before of held) before.release();
        held.clear();
      }

      function releaseIfRoom(): void {
        if (steps.hasRoom?.(backlog.length)) releaseAll();
      }

      const emit = (output: Out): void => withinGate(gate, () => subscriber.next(output));
      const fail = (error: unknown): void => subscriber.error(error);

      /** Works through the backlog, and returns what to wait for if it has to stop. */
      function advance(): Promise<void> | undefined {
        while (backlog.length > 0 && !subscriber.closed) {
          if (!gate.isOpen) return gate.opened();
          // Behind a source that cannot wait, giving way would only pile up its items.
          if (gate.sourceWaits && turns.isOver) return turns.pass();
          const { done, value } = backlog[0].next();
          if (done) backlog.shift();
          else if (value instanceof Promise) return value.then(emit);
          else emit(value);
        }
        return undefined;
      }

      function work(): void {
        busy = true;
        try {
          const pause = advance();
          if (pause) {
            releaseIfRoom();
            return void pause.then(work, fail);
          }
          busy = false;
          releaseAll();
        } catch (error) {
          fail(error);
        }
      }

      function enqueue(outputs: Iterator<Out | Promise<Out>>): void {
        backlog.push(outputs);
        if (busy) releaseIfRoom();
        else work();
      }

      function* outputsOf(item: In): Generator<Out | Promise<Out>> {
        yield* steps.step(item);
      }

      function receive(item: In): void {
        const before = emittingGate();
        gate.sourceWaits = before?.sourceWaits ?? false;
        if (before) countDrops(before);
        if (before && !held.has(before)) {
          held.add(before);
          before.hold();
        }
        enqueue(outputsOf(steps.keep && (busy || !gate.sourceWaits) ? steps.keep(item) : item));
      }

      // An error waits its turn too, so that what came before it is not lost.
      function* ending(failure?: { error: unknown }): Generator<Out> {
        if (failure) throw failure.error;
        yield* steps.end?.() ?? [];
        subscriber.complete();
      }

      subscriber.add(releaseAll);
      subscribeUpstream(source, subscriber, {
        next: receive,
        error: (error: unknown) => enqueue(ending({ error })),
        complete: () => enqueue(ending()),
      });
    });
}
