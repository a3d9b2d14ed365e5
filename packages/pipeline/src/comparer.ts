import type { Comparison, Frame, Notice } from '@mongeflow/base';
import { type EncodingOptions, readEncodingOptions } from './encoding/fit.js';
import { Notices } from './notices.js';
import { type MovingReference, readReference, type Rebaseline } from './references/options.js';
import { Pairing } from './references/pairing.js';
import type { Prepared } from './references/prepared.js';
import type { SavedComparer } from './saved.js';
import { FrameCutter } from './windowing/frame-cutter.js';
import { readSettings, type WindowOptions } from './windowing/options.js';
import type { Context } from './windowing/series.js';
import { closeTally, countsOf, emptyTally } from './windowing/tally.js';
import type { FrameWindow, RowCounts, Tally } from './windowing/window.js';

export interface ComparerOptions {
  readonly windows: WindowOptions;
  readonly reference: Frame | MovingReference;
  readonly encoding: EncodingOptions;
  readonly onNotice: (notice: Notice) => void;
}

/** The work of `windows` and `against` on frames, in a form that can be saved between any two rows. */
export class Comparer {
  readonly #context: Context;
  readonly #pairing: Pairing;
  #cutter: FrameCutter | undefined;

  constructor({ windows, reference, encoding, onNotice }: ComparerOptions, saved?: SavedComparer) {
    let isResuming = true;
    const notices = new Notices((notice) => isResuming || onNotice(notice), saved?.told);
    this.#context = {
      settings: readSettings({ ...windows, partial: true }),
      tally: { ...(saved?.tally ?? emptyTally()) },
      notices,
    };
    const { given, motion } = readReference(reference);
    this.#pairing = new Pairing(given, motion, readEncodingOptions(encoding), notices);
    if (saved) this.#pairing.resume(saved.pairing);
    this.#cutter = saved?.cutter && new FrameCutter(saved.cutter, this.#context);
    isResuming = false;
  }

  get rows(): number {
    return this.#context.tally.rows;
  }

  /** Takes rows until the frame ends, or `shouldPause` says yes after a row that gave windows. */
  *cut(frame: Frame, shouldPause: () => boolean): Generator<FrameWindow> {
    this.#cutter ??= new FrameCutter(frame, this.#context);
    const taken = yield* this.#cutter.push(frame, this.rows, shouldPause);
    this.#context.tally.rows += taken;
  }

  lastWindows(): Iterable<FrameWindow> {
    return this.#cutter?.end() ?? [];
  }

  /** So far. */
  get counts(): RowCounts & Pick<Tally, 'mistimed' | 'longestBurst'> & { readonly unreferenced: number } {
    const { tally } = this.#context;
    const { mistimed, longestBurst } = tally;
    return { ...countsOf(tally), mistimed, longestBurst, unreferenced: this.#pairing.unreferenced };
  }

  /** Whether any key has rows that wait for their window to close. */
  get isWaiting(): boolean {
    return this.#cutter?.isWaiting ?? false;
  }

  close(): void {
    closeTally(this.#context);
  }

  pair(window: FrameWindow): Comparison | undefined {
    return this.#pairing.pair(window);
  }

  /** After `pair` gave nothing: whether that was for a warm-up or a new baseline, and not for a gap in the past. */
  isWarmingUp(key: string | undefined): boolean {
    return this.#pairing.isWarmingUp(key);
  }

  rebaseline(request: Pick<Rebaseline, 'key' | 'from'>): void {
    this.#pairing.rebaseline(request);
  }

  referenceOf(key: string | undefined): Prepared | undefined {
    return this.#pairing.referenceOf(key);
  }

  firstReferenceOf(key: string | undefined): Prepared | undefined {
    const { time, by } = this.#context.settings;
    return this.#pairing.firstReferenceOf({ key, roles: { time, by } });
  }

  save(): SavedComparer {
    const { tally, notices } = this.#context;
    return {
      tally: { ...tally },
      told: notices.save(),
      cutter: this.#cutter?.save(),
      pairing: this.#pairing.save(),
    };
  }
}
