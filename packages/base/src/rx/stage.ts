import { Observable, type OperatorFunction } from 'rxjs';
import { downstreamGate, Gate, withinGate } from '../gate.js';
import { Turns } from '../turns.js';
import { subscribeUpstream } from './subscribe-upstream.js';

/** The work of one subscription to a stage. Outputs are drawn one at a time, as the next stage is ready. */
export interface Steps<In, Out> {
  step(item: In): Iterable<Out | Promise<Out>>;
  /** The last outputs, once the source has completed. */
  end?(): Iterable<Out>;
  /** Copies an item from a source that cannot wait, and so may reuse the item's memory before it is read. */
  keep?(item: In): In;
}

/**
 * An operator that takes part in back-pressure: it emits only while the gate after it is open, and keeps the
 * gate before it closed while it has work in hand. It is synchronous as long as nothing has to wait.
 */
export function stage<In, Out>(start: (upstream: Gate) => Steps<In, Out>): OperatorFunction<In, Out> {
  return (source) =>
    new Observable((subscriber) => {
      const downstream = downstreamGate();
      const upstream = new Gate();
      const turns = new Turns();
      const steps = start(upstream);
      const backlog: Iterator<Out | Promise<Out>>[] = [];
      let busy = false;
      let dropsPassedOn = 0;

      function emit(output: Out): void {
        downstream.dropped += upstream.dropped - dropsPassedOn;
        dropsPassedOn = upstream.dropped;
        withinGate(downstream, () => subscriber.next(output));
      }

      function fail(error: unknown): void {
        withinGate(downstream, () => subscriber.error(error));
      }

      /** Works through the backlog, and returns what to wait for if it has to stop. */
      function advance(): Promise<void> | undefined {
        while (backlog.length > 0 && !subscriber.closed) {
          if (!downstream.isOpen) return downstream.opened();
          // Behind a source that cannot wait, giving way would only pile up its items.
          if (upstream.claimed && turns.isOver) return turns.pass();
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
            upstream.close();
            pause.then(work, fail);
          } else {
            busy = false;
            upstream.open();
          }
        } catch (error) {
          fail(error);
        }
      }

      function enqueue(outputs: Iterator<Out | Promise<Out>>): void {
        backlog.push(outputs);
        if (!busy) work();
      }

      function* outputsOf(item: In): Generator<Out | Promise<Out>> {
        yield* steps.step(item);
      }

      // An error waits its turn too, so that what came before it is not lost.
      function* ending(failure?: { error: unknown }): Generator<Out> {
        if (failure) throw failure.error;
        yield* steps.end?.() ?? [];
        withinGate(downstream, () => subscriber.complete());
      }

      subscribeUpstream(source, upstream, subscriber, {
        next: (item) => enqueue(outputsOf(steps.keep && !upstream.claimed ? steps.keep(item) : item)),
        error: (error: unknown) => enqueue(ending({ error })),
        complete: () => enqueue(ending()),
      });
      downstream.claimed ||= upstream.claimed;
    });
}
