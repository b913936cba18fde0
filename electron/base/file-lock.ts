// Lets one process at a time change a file or a folder.
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Failure } from '../../shared/failure.ts';
import { cannotWrite } from './write-failure.ts';

/** A holder renews its lock each second. One that has not for this long was killed, and loses it. */
const STALE_AFTER = 4000;
/** Outlasts the lock of a killed process, whose time may have been rounded up by a second. */
const PATIENCE = STALE_AFTER + 2000;
const RETRY_INTERVAL = 20;

function ignore(): void {}

export class FileInUse extends Failure {
  constructor(path: string) {
    super('storage', `${path} is being written by another Porthole process.`, {
      hint: 'Wait until that one has ended, or name another file.',
    });
  }
}

/** Waits for its turn, and returns the function that ends it. The file need not exist yet. */
export async function lockFile(path: string): Promise<() => void> {
  const { lockSync } = (await import('proper-lockfile')).default;
  // The library would end the process on this signal, which Node ignores so that the write fails in words.
  process.off('SIGXFSZ', ignore).on('SIGXFSZ', ignore);
  const real = existsSync(path) ? realpathSync(path) : path;
  const options = {
    lockfilePath: join(dirname(real), `.${basename(real)}.porthole-lock`),
    realpath: false,
    stale: STALE_AFTER,
    update: 1000,
    // A suspended process can lose its lock. Writers that hold one for long check the file before they write.
    onCompromised: ignore,
  };
  for (const deadline = performance.now() + PATIENCE; performance.now() < deadline; await delay(RETRY_INTERVAL)) {
    try {
      mkdirSync(dirname(real), { recursive: true, mode: 0o700 });
      return quietly(lockSync(real, options));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw cannotWrite(path, error);
    }
  }
  throw new FileInUse(path);
}

function quietly(release: () => void): () => void {
  return () => {
    try {
      release();
    } catch {
      // The lock was lost already, or will go stale.
    }
  };
}

export async function withLock<Value>(path: string, work: () => Value | Promise<Value>): Promise<Value> {
  const release = await lockFile(path);
  try {
    return await work();
  } finally {
    release();
  }
}
