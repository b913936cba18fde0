// Passes the engine's time limits without waiting for them, while processes and sockets keep real time.
import { onTestFinished, vi } from 'vitest';

/** Shorter timers are left alone: libraries share them between requests, and so between tests. */
const SHORTEST_LIMIT = 1000;

/** Call it before the limits are set. It gives `skip(ms)`, which moves the clock on and runs what is then due. */
export function skippableClock() {
  const { setTimeout: start, clearTimeout: stop } = globalThis;
  const realNow = performance.now.bind(performance);
  const pending = new Map();
  let skipped = 0;
  const spies = [
    vi.spyOn(performance, 'now').mockImplementation(() => realNow() + skipped),
    vi.spyOn(globalThis, 'clearTimeout').mockImplementation((timer) => {
      pending.delete(timer);
      stop(timer);
    }),
    vi.spyOn(globalThis, 'setTimeout').mockImplementation((action, ms, ...args) => {
      if (!(ms >= SHORTEST_LIMIT)) return start(action, ms, ...args);
      const run = () => {
        clearTimeout(timer);
        action(...args);
      };
      const timer = start(run, ms);
      pending.set(timer, { due: performance.now() + ms, run });
      return timer;
    }),
  ];
  onTestFinished(() => spies.forEach((spy) => spy.mockRestore()));
  return (ms) => {
    skipped += ms;
    for (const { due, run } of pending.values()) if (due <= performance.now()) run();
  };
}
