import { constants } from 'node:os';
import { fromEvent, merge, type MonoTypeOperatorFunction, Observable, tap, timer } from 'rxjs';
import type { Terminal } from '../output/terminal.js';
import type { Resumption, Save } from './resumption.js';

const TICK_MILLISECONDS = 100;
/** For the rows in hand, which a pipe may not give again. */
const TICKS_TO_FINISH_ROWS = 10;
/** After these, the save before has to do. Container runtimes wait ten seconds. */
const TICKS_FOR_BLOCKED_OUTPUT = 15;
const TICKS_AT_MOST = 70;

/** Ends a command that was asked to stop, with the status that shells give for the signal. */
export class Interrupted extends Error {
  readonly status: number;

  constructor(signal: NodeJS.Signals) {
    super(`stopped by ${signal}`);
    this.status = 128 + constants.signals[signal];
  }
}

export function signals(): Observable<NodeJS.Signals> {
  return merge(...(['SIGINT', 'SIGTERM'] as const).map((name) => fromEvent(process, name, () => name)));
}

/** Follows the stage that stores saves. Once `stop` emits, it asks for a last one, and ends with `Interrupted`. */
export function untilStopped<Item extends { type: string }>(
  stop: Observable<NodeJS.Signals>,
  { resumption, isFile, terminal }: { resumption: Resumption; isFile: boolean; terminal: Terminal },
): MonoTypeOperatorFunction<Item | Save> {
  return (items) =>
    new Observable((subscriber) => {
      let signal: NodeJS.Signals | undefined;
      let ticks = 0;

      function tick(asked: NodeJS.Signals): void {
        if (++ticks > (terminal.isBehind ? TICKS_FOR_BLOCKED_OUTPUT : TICKS_AT_MOST))
          subscriber.error(new Interrupted(asked));
        else resumption.requests.next();
      }

      // Listening goes on, since a wrapper such as npx may pass the same signal on once more.
      subscriber.add(
        stop.subscribe((asked) => {
          if (signal) return;
          signal = asked;
          resumption.cutInput();
          subscriber.add(timer(0, TICK_MILLISECONDS).subscribe(() => tick(asked)));
        }),
      );
      return items
        .pipe(
          tap((item) => {
            if (!signal || item.type !== 'save') return;
            if (isFile || (item as Save).isLevel || ticks > TICKS_TO_FINISH_ROWS)
              throw new Interrupted(signal);
          }),
        )
        .subscribe(subscriber);
    });
}
