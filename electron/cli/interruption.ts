import { cancelled } from '../../shared/failure.ts';

/** A server has its own process group, so the terminal's signals reach only us, and we must stop it. */
export function onInterrupt(react?: () => void): AbortSignal {
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      interruption.abort(cancelled());
      react?.();
    });
  }
  return interruption.signal;
}
