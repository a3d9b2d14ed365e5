import { Observable } from 'rxjs';
import { claimGate, withinGate } from '../gate.js';
import { Turns } from '../turns.js';

/**
 * An observable that takes the next item only when the stages after it are ready, unlike RxJS's `from`.
 * Given a function, it calls it for each subscription, with a signal that aborts on unsubscription.
 */
export function pull<Item>(
  source:
    AsyncIterable<Item> | Iterable<Item> | ((signal: AbortSignal) => AsyncIterable<Item> | Iterable<Item>),
): Observable<Item> {
  return new Observable((subscriber) => {
    const gate = claimGate();
    const turns = new Turns();
    const stop = new AbortController();

    async function ready(): Promise<void> {
      while (!gate.isOpen && !subscriber.closed) await gate.opened();
    }

    async function run(): Promise<void> {
      for await (const item of typeof source === 'function' ? source(stop.signal) : source) {
        if (!gate.isOpen) await ready();
        subscriber.next(item);
        if (turns.isOver) await turns.pass();
        if (!gate.isOpen) await ready();
        if (subscriber.closed) return;
      }
    }

    run().then(
      // Within the gate, so that the next source of a `concat` or a `retry` obeys it too.
      () => withinGate(gate, () => subscriber.complete()),
      (error: unknown) => withinGate(gate, () => subscriber.error(error)),
    );
    return () => {
      stop.abort();
      gate.wake();
    };
  });
}
