import type { Threads } from '@mongeflow/pipeline';
import type { MethodFlags } from './methods.js';

/** By default V8 lets a heap, and each thread has one, grow to several times what is in use before it collects. */
export async function collectGarbageSooner(): Promise<void> {
  (await import('node:v8')).setFlagsFromString('--heap-growing-percent=10');
}

/** The threads of `--threads`, for all of a command's monitors to share. */
export async function threadsFor({ threads }: MethodFlags): Promise<Threads | undefined> {
  if (!threads) return undefined;
  await collectGarbageSooner();
  return (await import('@mongeflow/pipeline/node')).workerThreads(threads);
}
