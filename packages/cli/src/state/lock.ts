import { once } from 'node:events';
import { closeSync, fstatSync, openSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { fileError } from '../files.js';

type Release = () => void;

function loadFileLock(): ((descriptor: number) => boolean) | undefined {
  try {
    return createRequire(import.meta.url)('fs-native-extensions').tryLock;
  } catch (error) {
    // It has no build for some kinds of Linux, such as Alpine.
    if (process.platform === 'linux') return undefined;
    throw error;
  }
}

/** Linux gives an abstract socket's name to one process at a time, though only within one network namespace. */
async function claimName(descriptor: number): Promise<Release | undefined> {
  const { dev, ino } = fstatSync(descriptor, { bigint: true });
  const server = createServer((socket) => socket.destroy()).unref();
  try {
    await once(server.listen(`\0mongeflow-${dev}-${ino}`), 'listening');
    return () => void server.close();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return undefined;
    throw error;
  }
}

/**
 * Gives nothing if another process holds the lock. The kernel keeps it, so it lasts exactly as long as its process:
 * a process number or a heartbeat could not tell a paused process from a dead one.
 */
export async function tryLock(path: string): Promise<Release | undefined> {
  try {
    const descriptor = openSync(path, 'a');
    const lockFile = loadFileLock();
    const release = lockFile ? lockFile(descriptor) && (() => {}) : await claimName(descriptor);
    if (!release) return void closeSync(descriptor);
    return () => {
      release();
      closeSync(descriptor);
    };
  } catch (cause) {
    throw fileError('write', path, cause);
  }
}
