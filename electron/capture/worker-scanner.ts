import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { Scanner } from './scan.ts';

/** A cancelled job that runs on past this is stuck in a slow expression, and its worker is replaced. */
const CANCEL_PATIENCE = 150;
const MOST_WORKERS = 4;
/** A smaller share of a job is not worth another worker. */
const SMALLEST_SHARE = 20_000;
const IDLE_LIFE = 60_000;

/** One job at a time, in a worker that lives only while there are searches. */
function lane(workerFile: string): Scanner {
  let worker: Worker | undefined;
  let idle: NodeJS.Timeout | undefined;
  const retire = (): void => {
    void worker?.terminate();
    worker = undefined;
  };
  let queue: Promise<unknown> = Promise.resolve();

  const run: Scanner = async (job, signal) => {
    signal.throwIfAborted();
    clearTimeout(idle);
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
      retire();
      throw error;
    } finally {
      current.unref();
      idle = setTimeout(retire, IDLE_LIFE).unref();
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

/** Scans off the main thread. A large job is shared among the cores. */
export function workerScanner(workerFile: string): Scanner {
  const lanes = Array.from({ length: Math.min(MOST_WORKERS, availableParallelism()) }, () => lane(workerFile));
  return async ({ offsets, lengths, ...job }, signal) => {
    const used = lanes.slice(0, Math.ceil(offsets.length / SMALLEST_SHARE));
    const share = Math.ceil(offsets.length / used.length);
    const found = new Uint32Array(offsets.length);
    await Promise.all(
      used.map(async (scan, turn) => {
        const [from, to] = [turn * share, (turn + 1) * share];
        found.set(
          await scan({ ...job, offsets: offsets.slice(from, to), lengths: lengths.slice(from, to) }, signal),
          from,
        );
      }),
    );
    return found;
  };
}
