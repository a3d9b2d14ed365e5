// Every lock here is the kernel's, and so lasts exactly as long as its process. A process number or a heartbeat
// could not tell a paused process from a dead one.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, fstatSync, openSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { fileError, PRIVATE } from '../files.js';

/** With this flag, macOS and the BSDs lock a file as they open it. */
const O_EXLOCK = 0x20;
const LOCKS_ON_OPENING = process.platform === 'darwin' || process.platform.endsWith('bsd');
const TAKEN = ['EAGAIN', 'EADDRINUSE'];

/** A named pipe, or an abstract socket on Linux, has one owner at a time. Other containers do not see it. */
async function claimName(descriptor: number): Promise<Server> {
  const { dev, ino } = fstatSync(descriptor, { bigint: true });
  const prefix = process.platform === 'win32' ? '\\\\.\\pipe\\' : '\0';
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(`${prefix}mongeflow-${dev}-${ino}`), 'listening');
  return server;
}

/** Node has no `flock`, but the program of that name locks a descriptor that it inherits, and the lock stays. */
function isLockedElsewhere(descriptor: number): boolean {
  if (process.platform !== 'linux') return false;
  const { status, stderr } = spawnSync('flock', ['-n', '3'], {
    stdio: ['ignore', 'ignore', 'pipe', descriptor],
  });
  return status === 1 && stderr.length === 0;
}

/** Gives the function that releases the lock, or nothing if another process holds it. */
export async function tryLock(path: string): Promise<(() => void) | undefined> {
  let descriptor: number | undefined;
  let name: Server | undefined;
  function release(): undefined {
    name?.close();
    if (descriptor !== undefined) closeSync(descriptor);
  }
  try {
    const { O_CREAT, O_NONBLOCK, O_RDWR } = constants;
    descriptor = openSync(
      path,
      O_RDWR | O_CREAT | (LOCKS_ON_OPENING ? O_EXLOCK | O_NONBLOCK : 0),
      PRIVATE.file,
    );
    if (!LOCKS_ON_OPENING) name = await claimName(descriptor);
    return isLockedElsewhere(descriptor) ? release() : release;
  } catch (cause) {
    release();
    if (TAKEN.includes((cause as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw fileError('write', path, cause);
  }
}
