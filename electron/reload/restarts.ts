// Sees an HTTP server on this machine come back, by keeping a connection open on which nothing is sent.
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Sources } from './project.ts';

const RETRY_INTERVAL = 40;
/** A server that closes idle connections at once is not asked in a tight loop. */
const SHORTEST_TURN = 500;

/** `onBack` is told whether the port was closed meanwhile. If not, the server may only have dropped an idle connection. */
export async function watchListener(
  address: NonNullable<Sources['listener']>,
  signal: AbortSignal,
  onBack: (wasDown: boolean) => void,
): Promise<void> {
  let wasDown: boolean | undefined;
  while (!signal.aborted) {
    const socket = connect(address).resume();
    const close = (): void => void socket.destroy();
    let openedAt: number | undefined;
    signal.addEventListener('abort', close);
    socket.on('error', close).once('connect', () => {
      openedAt = Date.now();
      if (wasDown !== undefined) onBack(wasDown);
    });
    await new Promise((resolve) => socket.once('close', resolve));
    signal.removeEventListener('abort', close);
    const droppedAtOnce = wasDown === false && Date.now() - (openedAt ?? 0) < RETRY_INTERVAL;
    wasDown = openedAt === undefined;
    await sleep(wasDown ? RETRY_INTERVAL : droppedAtOnce ? SHORTEST_TURN : 0);
  }
}
