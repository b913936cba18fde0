import type { EventEmitter } from 'node:events';
import { cancelled } from '../../shared/failure.ts';

let source: Pick<EventEmitter, 'on'> = process;

/** Later listeners hear this in place of the process's signals, so that a save can interrupt a command's run. */
export function takeInterruptsFrom(emitter: EventEmitter): void {
  source = emitter;
}

/** A server has its own process group, so the terminal's signals reach only us, and we must stop it. */
export function onInterrupt(react?: () => void): AbortSignal {
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    source.on(signal, () => {
      interruption.abort(cancelled());
      react?.();
    });
  }
  return interruption.signal;
}
