/**
 * Back-pressure, which RxJS lacks. A stage that can fall behind makes a gate, subscribes upstream within it,
 * and closes it while it is busy. The nearest of our stages upstream finds the gate and emits only
 * while it is open. Subscribing is synchronous, so the gate passes through any operators in between.
 */
export class Gate {
  /** Whether the source itself can wait, so that closing this gate piles nothing up. */
  claimed = false;
  /** Rows that bounded queues upstream have dropped. */
  dropped = 0;
  #open = true;
  #waiting: (() => void)[] = [];

  get isOpen(): boolean {
    return this.#open;
  }

  close(): void {
    this.#open = false;
  }

  open(): void {
    this.#open = true;
    this.wake();
  }

  /** Lets those who wait look again, so that one that has been unsubscribed can clean up. */
  wake(): void {
    for (const resume of this.#waiting.splice(0)) resume();
  }

  /** Resolves at the next `open()` or `wake()`. The gate may be closed when the caller runs. */
  opened(): Promise<void> {
    return new Promise((resolve) => this.#waiting.push(resolve));
  }
}

let current: Gate | undefined;

/** Runs `job` so that whatever it subscribes to finds `gate`. */
export function withinGate<Result>(gate: Gate | undefined, job: () => Result): Result {
  const outer = current;
  current = gate;
  try {
    return job();
  } finally {
    current = outer;
  }
}

/** The gate of the stage that is subscribing now, or one that is always open. The caller must obey it. */
export function downstreamGate(): Gate {
  return current ?? new Gate();
}

/** The same, for a source that can wait. */
export function claimGate(): Gate {
  const gate = downstreamGate();
  gate.claimed = true;
  return gate;
}
