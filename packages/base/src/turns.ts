const TURN_MILLISECONDS = 20;

// Node's setImmediate costs no timer tick; browsers lack it.
const soon = (globalThis as { setImmediate?: (task: () => void) => unknown }).setImmediate ?? setTimeout;

/** Tells a busy stage when timers, signals and I/O are due their turn. */
export class Turns {
  #started = performance.now();

  get isOver(): boolean {
    return performance.now() - this.#started > TURN_MILLISECONDS;
  }

  async pass(): Promise<void> {
    await new Promise<void>((resolve) => soon(resolve));
    this.#started = performance.now();
  }
}
