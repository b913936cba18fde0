import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Scanner } from './scan.ts';

/** A cancelled job that runs on past this is stuck in a slow expression, and its worker is replaced. */
const CANCEL_PATIENCE = 150;

/** Scans off the main thread, one job at a time. The worker starts with the first search. */
export function workerScanner(workerFile: string): Scanner {
  let worker: Worker | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  const run: Scanner = async (job, signal) => {
    signal.throwIfAborted();
    const current = (worker ??= new Worker(workerFile));
    const stuck = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const giveNotice = (): void => void (timer = setTimeout(() => stuck.abort(), CANCEL_PATIENCE));
    signal.addEventListener('abort', giveNotice);
    try {
      current.ref();
      current.postMessage(job, []);
      return (await once(current, 'message', { signal: stuck.signal }))[0] as Uint32Array;
    } catch (error) {
      worker = undefined;
      void current.terminate();
      throw error;
    } finally {
      current.unref();
      clearTimeout(timer);
      signal.removeEventListener('abort', giveNotice);
    }
  };

  return (job, signal) => {
    const result = queue.then(() => run(job, signal));
    queue = result.catch(() => {});
    return result;
  };
}
