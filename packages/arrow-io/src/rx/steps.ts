import { Observable, type OperatorFunction, takeUntil } from 'rxjs';

/** A stage that turns each item into any number of others at once, and may have some left at the end. */
export interface Steps<In, Out> {
  push(item: In): Iterable<Out>;
  end?(): Iterable<Out>;
  /** What is still worth passing on when the source fails. */
  salvage?(): Iterable<Out>;
}

/** Runs a stage as an operator, with state for each subscription. It never queues, so back-pressure holds. */
export function steps<In, Out>(start: () => Steps<In, Out>): OperatorFunction<In, Out> {
  return (source) =>
    new Observable((subscriber) => {
      const stage = start();

      function emit(step: () => Iterable<Out> | undefined): void {
        try {
          for (const item of step() ?? []) {
            subscriber.next(item);
            if (subscriber.closed) return;
          }
        } catch (error) {
          subscriber.error(error);
        }
      }

      // Through `takeUntil`, so that a synchronous source also stops when the subscriber has gone.
      const gone = new Observable<void>((watcher) => subscriber.add(() => watcher.next()));
      source.pipe(takeUntil(gone)).subscribe({
        next: (item) => emit(() => stage.push(item)),
        error(error: unknown) {
          emit(() => stage.salvage?.());
          subscriber.error(error);
        },
        complete() {
          if (subscriber.closed) return;
          emit(() => stage.end?.());
          subscriber.complete();
        },
      });
    });
}
