import { isObservable, lastValueFrom, type MonoTypeOperatorFunction } from 'rxjs';
import { withinGate } from '../gate.js';
import { stage } from './stage.js';

/**
 * A sink that may be slow. It calls `handler` for one item at a time, and passes the item on once the promise
 * or observable that it returns, if any, is done. Meanwhile the stages before it and the source wait.
 */
export function consume<Item>(handler: (item: Item) => unknown): MonoTypeOperatorFunction<Item> {
  return stage(() => ({
    step(item) {
      // Outside any gate: a pipeline that the handler runs must not wait for the handler.
      const pending = withinGate(undefined, () => {
        const result = handler(item);
        return isObservable(result) ? lastValueFrom(result, { defaultValue: undefined }) : result;
      });
      const isThenable = typeof (pending as PromiseLike<unknown> | undefined)?.then === 'function';
      return [isThenable ? Promise.resolve(pending).then(() => item) : item];
    },
  }));
}
