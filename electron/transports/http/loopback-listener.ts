// An HTTP listener for programs on this machine. A web page cannot use it, even through a name rebound to loopback.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Failure, messageOf } from '../../../shared/failure.ts';

const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?$/i;

export interface LoopbackListener {
  /** Such as `http://127.0.0.1:4000`. */
  origin: string;
  /** Cuts the connections that are open. */
  close(): Promise<void>;
}

function refusalOf({ headers: { host = '', origin } }: IncomingMessage): string | undefined {
  if (!LOOPBACK_HOST.test(host)) return `The Host "${host}" is not a loopback address.`;
  if (origin !== undefined && !LOOPBACK_HOST.test(/^https?:\/\/(.*)/.exec(origin)?.[1] ?? ''))
    return `The Origin "${origin}" is not a loopback address.`;
  return undefined;
}

/** Port 0 takes any free one. */
export async function listenOnLoopback(
  port: number,
  handle: RequestListener,
  onRefused?: (reason: string) => void,
): Promise<LoopbackListener> {
  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    const message = refusalOf(request);
    if (message === undefined) return handle(request, response);
    onRefused?.(message);
    response
      .writeHead(403, { 'content-type': 'application/json', 'x-content-type-options': 'nosniff' })
      .end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: -32000, message } }));
  });
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    throw new Failure('state', `Port ${port} cannot be used: ${messageOf(error)}`, { hint: 'Choose another port.' });
  }
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
