import { Observable } from 'rxjs';
import { MongeflowError } from '../errors.js';
import { Gate, withinGate } from '../gate.js';
import { invalidOption } from '../options.js';
import { Turns } from '../turns.js';

type Items<Item> = AsyncIterable<Item> | Iterable<Item>;

function requireIterable<Item>(items: Items<Item>): Items<Item> {
  if (
    typeof items === 'object' &&
    items !== null &&
    (Symbol.asyncIterator in items || Symbol.iterator in items)
  ) {
    return items;
  }
  throw invalidOption('the source of pull', items, 'an iterable, or a function that returns one');
}

/**
 * An observable that takes the next item only when the stages after it are ready, unlike RxJS's `from`.
 * Given a function, it calls it for each subscription, with a signal that aborts on unsubscription.
 */
export function pull<Item>(
  source:
    AsyncIterable<Item> | Iterable<Item> | ((signal: AbortSignal) => AsyncIterable<Item> | Iterable<Item>),
): Observable<Item> {
  let isUsedUp = false;

  function open(signal: AbortSignal): Items<Item> {
    if (typeof source === 'function') return requireIterable(source(signal));
    if (isUsedUp) {
      throw new MongeflowError(
        'invalid-input',
        'an iterator given to pull can be read once; to subscribe again, give a function that makes one',
      );
    }
    isUsedUp = 'next' in requireIterable(source) || 'getReader' in source || 'pipe' in source;
    return source;
  }

  return new Observable((subscriber) => {
    const gate = new Gate(true);
    const turns = new Turns();
    const stop = new AbortController();

    async function run(): Promise<void> {
      for await (const item of open(stop.signal)) {
        withinGate(gate, () => subscriber.next(item));
        if (turns.isOver) await turns.pass();
        while (!gate.isOpen && !subscriber.closed) await gate.opened();
        if (subscriber.closed) return;
      }
    }

    run().then(
      () => subscriber.complete(),
      (error: unknown) => subscriber.error(error),
    );
    return () => {
      stop.abort();
      gate.wake();
    };
  });
}
