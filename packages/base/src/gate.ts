/**
 * Back-pressure, which RxJS lacks. Each of our sources and stages emits within its gate, and only while that is
 * open. A later stage that cannot finish with an item at once holds the gate that the item came through. Emitting
 * is synchronous, so this works through any synchronous operators in between, and for any number of subscribers.
 */
export class Gate {
  /** Rows that bounded queues have dropped before this gate. */
  dropped = 0;
  #holds = 0;
  #waiting: (() => void)[] = [];

  /** @param sourceWaits Whether the source itself can wait, so that holding this gate piles nothing up. */
  constructor(public sourceWaits: boolean) {}

  get isOpen(): boolean {
    return this.#holds === 0;
  }

  hold(): void {
    this.#holds++;
  }

  release(): void {
    if (--this.#holds === 0) this.wake();
  }

  /** Lets those who wait look again, so that one that has been unsubscribed can clean up. */
  wake(): void {
    for (const resume of this.#waiting.splice(0)) resume();
  }

  /** Resolves when the gate opens, or at `wake()`. It may be held when the caller runs. */
  opened(): Promise<void> {
    return new Promise((resolve) => this.#waiting.push(resolve));
  }
}

let current: Gate | undefined;

/** Runs `emit` so that the stages it reaches find `gate`. */
export function withinGate<Result>(gate: Gate | undefined, emit: () => Result): Result {
  const outer = current;
  current = gate;
  try {
    return emit();
  } finally {
    current = outer;
  }
}

/** The gate of the item that is being emitted, unless it comes from a source that is not ours. */
export function emittingGate(): Gate | undefined {
  return current;
}
