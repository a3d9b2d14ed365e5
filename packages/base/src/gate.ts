/**
 * Back-pressure, which RxJS lacks. A stage that can fall behind makes a gate, subscribes upstream within it,
 * and closes it while it is busy. The nearest stage upstream that can wait claims the gate and emits only
 * while it is open. Subscribing is synchronous, so the gate passes through any operators in between.
 */
export class Gate {
  /** Whether something upstream obeys this gate. */
  claimed = false;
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
    for (const resume of this.#waiting.splice(0)) resume();
  }

  /** Resolves at the next `open()`. The gate may have closed again by the time the caller runs. */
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
export function claimGate(): Gate {
  const gate = current ?? new Gate();
  gate.claimed = true;
  return gate;
}
