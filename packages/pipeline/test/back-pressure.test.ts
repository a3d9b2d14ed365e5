import { execFileSync } from 'node:child_process';
import {
  concat,
  connect,
  from,
  groupBy,
  map,
  merge,
  mergeMap,
  of,
  share,
  Subject,
  switchMap,
  takeUntil,
  tap,
  timer,
} from 'rxjs';
import { describe, expect, it } from 'vitest';
import { against, boundedQueue, consume, pull, windows } from '../src/index.js';
import { collect, pause, range } from './support.js';

describe('back-pressure', () => {
  it('keeps the source and the windows in step with a slow consumer, through other operators', async () => {
    let [read, cut, consumed] = [0, 0, 0];
    function* batches() {
      for (let i = 0; i < 3; i++) {
        read += 100;
        yield range(100);
      }
    }
    await collect(
      concat(pull(batches), pull(batches)).pipe(
        map((batch) => batch),
        windows({ size: 5 }),
        tap(() => cut++),
        against([0]),
        consume(async () => {
          await pause();
          expect(cut).toBe(++consumed);
          expect(read - consumed * 5).toBeLessThan(100);
        }),
      ),
    );
    expect(consumed).toBe(120);
  });

  const cut = windows({ size: 1 });
  it.each([
    [
      'share',
      (source, slow) => ((shared) => merge(shared.pipe(cut), shared.pipe(cut, slow)))(source.pipe(share())),
    ],
    ['connect', (source, slow) => source.pipe(connect((shared) => shared.pipe(cut, slow)))],
    [
      'groupBy',
      (source, slow) =>
        source.pipe(
          groupBy(([value]) => value % 3),
          mergeMap((group) => group.pipe(cut, slow)),
        ),
    ],
    [
      'a late start',
      (source, slow) =>
        timer(0).pipe(
          switchMap(() => source.pipe(cut)),
          slow,
        ),
    ],
  ])('holds the source through %s', async (_, shape) => {
    let [read, consumed] = [0, 0];
    const source = pull(range(40).map((value) => [value])).pipe(tap(() => read++));
    await collect(
      shape(
        source,
        consume(() => pause().then(() => expect(read).toBe(++consumed))),
      ),
    );
    expect(consumed).toBe(40);
  });

  it('goes on for other subscribers when one fails', async () => {
    const shared = pull([range(50)]).pipe(cut, share());
    const failing = collect(shared.pipe(consume(() => Promise.reject(new Error('full')))));
    const [failed, finished] = await Promise.allSettled([failing, collect(shared)]);
    expect(failed.reason.message).toBe('full');
    expect(finished.value).toHaveLength(50);
  });

  it('refuses to read an iterator twice', async () => {
    const source = pull([1, 2].values());
    expect(await collect(source)).toEqual([1, 2]);
    await expect(collect(source)).rejects.toThrow(/read once/);
  });

  it('keeps memory flat behind a slow consumer', () => {
    const script = new URL('peak-memory.js', import.meta.url).pathname;
    const peak = (batches) => Number(execFileSync(process.execPath, ['--expose-gc', script, batches]));
    // The longer stream is 400 MB.
    expect(peak('400')).toBeLessThan(1.3 * peak('40'));
  });

  it('lets timers run within one huge batch, and closes the source', async () => {
    let closed = false;
    function* source() {
      try {
        yield new Float64Array(2e7);
      } finally {
        closed = true;
      }
    }
    let count = 0;
    await new Promise((complete) =>
      pull(source)
        .pipe(windows({ size: 1 }), takeUntil(timer(1)))
        .subscribe({ next: () => count++, complete }),
    );
    await pause();
    expect(count).toBeLessThan(2e7);
    expect(closed).toBe(true);
  });

  it('copies what has to wait when a source reuses its memory', async () => {
    function* reusing() {
      const batch = new Float64Array(2);
      for (let i = 0; i < 3; i++) yield batch.fill(i);
    }
    const cut = await collect(concat(pull([[]]), from(reusing())).pipe(windows({ size: 1 }), consume(pause)));
    expect(cut.map(({ samples }) => samples.data[0])).toEqual([0, 0, 1, 1, 2, 2]);
  });

  it('lets a consumer run a pipeline of its own', async () => {
    expect(await collect(of(1, 2).pipe(consume(() => collect(pull([1, 2, 3])))))).toEqual([1, 2]);
  });

  it('fails with the error of a consumer', async () => {
    await expect(collect(pull([1]).pipe(consume(() => Promise.reject(new Error('full')))))).rejects.toThrow(
      'full',
    );
  });
});

describe('boundedQueue', () => {
  function burst(overflow, onDrop) {
    const source = new Subject();
    const result = collect(
      source.pipe(boundedQueue({ rows: 3, overflow, onDrop }), windows({ size: 1 }), consume(pause)),
    );
    for (const value of range(10)) source.next([value]);
    source.complete();
    return result;
  }

  it.each([
    ['drop-oldest', [0, 7, 8, 9]],
    ['drop-newest', [0, 1, 2, 3]],
  ])('counts what %s loses', async (overflow, kept) => {
    let told = 0;
    const cut = await burst(overflow, (rows) => (told += rows));
    expect(cut.map(({ samples }) => samples.data[0])).toEqual(kept);
    expect([cut.at(-1).dropped, told]).toEqual([6, 6]);
  });

  it('can fail instead', async () => {
    await expect(burst('error')).rejects.toMatchObject({ code: 'queue-overflow' });
  });

  it('drops nothing while the pipeline keeps up', async () => {
    const source = from(range(50).map((value) => [value, value]));
    const cut = await collect(
      source.pipe(boundedQueue({ rows: 1, overflow: 'error' }), windows({ size: 2 })),
    );
    expect(cut).toHaveLength(50);
  });
});
