import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Failure } from '../../shared/failure.ts';
import { pausableTimeout, type PausedTime } from './pausable-timeout.ts';

export interface Deferred<Value> {
  promise: Promise<Value>;
  resolve: (value: Value) => void;
  reject: (reason: unknown) => void;
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred<Value = void>(): Deferred<Value> {
  const parts = {} as Deferred<Value>;
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
}

/** Stops waiting, with the signal's reason, as soon as it aborts. */
export function unlessAborted<Value>(promise: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Resolves once the event loop has taken what was waiting in its pipes and sockets. */
export async function pipesRead(): Promise<void> {
  await nextTurn();
  await nextTurn();
}

/** Waits until `ms` have passed or `early` settles. */
export async function waitAtMost(ms: number, early: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([early, new Promise((resolve) => (timer = setTimeout(resolve, ms)))]).finally(() =>
    clearTimeout(timer),
  );
}

/** Runs `work` with a signal that aborts when `outer` does or time runs out. A limit of 0 means none. */
export async function withDeadline<Value>(
  ms: number,
  outer: AbortSignal,
  expired: () => Failure,
  work: (signal: AbortSignal) => Promise<Value>,
  pausedTime?: PausedTime,
): Promise<Value> {
  const deadline = new AbortController();
  const timer = ms > 0 ? pausableTimeout(() => deadline.abort(expired()), ms, pausedTime) : undefined;
  const follow = (): void => deadline.abort(outer.reason);
  if (outer.aborted) follow();
  outer.addEventListener('abort', follow);
  try {
    return await work(deadline.signal);
  } finally {
    timer?.clear();
    outer.removeEventListener('abort', follow);
  }
}
