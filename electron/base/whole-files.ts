// Replaces and moves files in one step. On Windows that fails while a virus scanner or the indexer has the file open.
import { renameSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { cannotWrite } from './write-failure.ts';

const PASSING_ERRORS = ['EPERM', 'EACCES', 'EBUSY'];
const PAUSES = [10, 20, 40, 80, 160, 320, 640];

export function retryWhileHeld(change: () => void, platform = process.platform): void {
  for (const pause of platform === 'win32' ? PAUSES : []) {
    try {
      return change();
    } catch (error) {
      if (!PASSING_ERRORS.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  change();
}

export function replaceFile(path: string, content: string | Buffer, options: { mode?: number } = {}): void {
  retryWhileHeld(() => writeFileAtomic.sync(path, content, { ...options }));
}

/** Like `replaceFile`, for a path that the user chose: a failure is put in words. */
export function saveWhole(path: string, content: string, options?: { mode?: number }): void {
  try {
    replaceFile(path, content, options);
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

export function moveFile(from: string, to: string): void {
  retryWhileHeld(() => renameSync(from, to));
}
