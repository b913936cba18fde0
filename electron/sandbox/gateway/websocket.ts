// A WebSocket: its opening request and each message from the server are observed. To an allowed host, it is relayed.
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { WebSocket as RealSocket } from 'undici';
import { type WebSocket, WebSocketServer } from 'ws';
import { unpack } from './decoding.ts';
import type { Services } from './exchange.ts';
import { passageFor } from './passage.ts';
import { asObservation, type RequestHead } from './request-head.ts';
import { Swapper } from './secret-swap.ts';
import type { Upstream } from './upstream.ts';
import { LIMITS, now, type Watch } from './watch.ts';

/** The stand-in has nothing to say, so it closes rather than leave a client waiting for a reply. */
const STAND_IN_PATIENCE = 1000;

function whenOpen(socket: RealSocket): Promise<boolean> {
  return new Promise((resolve) => {
    socket.addEventListener('open', () => resolve(true));
    socket.addEventListener('error', () => resolve(false));
  });
}

function observeMessages(client: WebSocket, { to }: RequestHead, watch: Watch, isRelayed: boolean): void {
  const observe = (data: Buffer, passed: boolean): void => {
    if (data.length === 0) return;
    const seen = { kind: 'bytes', at: now(), host: to.host, port: to.port, passed } as const;
    void watch.during(unpack(data, [], watch).then(({ bytes }) => watch.observe({ ...seen, text: bytes.toString() })));
  };
  client.on('message', (data: Buffer) => observe(data, isRelayed));
  client.on('ping', (data) => observe(data, false)).on('pong', (data) => observe(data, false));
  client.on('close', (_code, reason) => observe(reason, false));
  client.on('error', () => watch.gap('A WebSocket message was too large or malformed, and was not read.'));
}

function relay(client: WebSocket, real: RealSocket, swapper: Swapper, upstream: Upstream): void {
  // Neither side can be told to wait, so one that falls too far behind is cut off.
  const limitBacklog = (): void => {
    if (client.bufferedAmount + real.bufferedAmount > 2 * LIMITS.body) client.terminate();
  };
  client.on('message', (data: Buffer, isBinary) => {
    const swapped = swapper.inBody(data, /^\s*[[{]/.test(data.toString('latin1', 0, 16)) ? 'json' : '');
    real.send(isBinary ? swapped : swapped.toString());
    limitBacklog();
  });
  real.addEventListener('message', ({ data }) => {
    const binary = typeof data !== 'string';
    const bytes = binary ? Buffer.from(data as ArrayBuffer) : Buffer.from(data);
    client.send(Buffer.from(upstream.scrub(bytes.toString('latin1')), 'latin1'), { binary });
    limitBacklog();
  });
  real.addEventListener('close', () => client.close(1000));
}

export async function serveWebSocket(
  request: IncomingMessage,
  head: RequestHead,
  stream: Duplex,
  { watch, policy, upstream: loadUpstream }: Services,
): Promise<void> {
  const seen = asObservation(head);
  const refuse = (status: number, failure?: string): void => {
    watch.observe({ ...seen, status, failure });
    stream.end(`HTTP/1.1 ${status} Refused\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`).resume();
  };
  const accept = (protocol: string | undefined, use: (client: WebSocket) => void): void =>
    new WebSocketServer({
      noServer: true,
      maxPayload: LIMITS.body,
      handleProtocols: ([first]) => (protocol ?? first) || false,
    }).handleUpgrade(request, stream, Buffer.alloc(0), (client) => {
      use(client);
      stream.resume();
    });

  const passage = passageFor(policy, head.to, { ...head, isPlainFetch: false });
  if (!passage) {
    if (policy.refusesOthers) return refuse(403);
    watch.observe({ ...seen, status: 101 });
    return accept(undefined, (client) => {
      observeMessages(client, head, watch, false);
      const idle = setTimeout(() => client.close(1000), STAND_IN_PATIENCE);
      client.on('message', () => idle.refresh()).on('close', () => clearTimeout(idle));
    });
  }
  const upstream = await loadUpstream();
  const swapper = new Swapper(passage.swaps);
  const real = upstream.openWebSocket(head, passage, swapper);
  stream.on('close', () => real.close());
  const isOpen = await whenOpen(real);
  // The host may have read the request and refused it, so it counts as having left.
  Object.assign(seen, { passed: true, swapped: swapper.used.size > 0 ? [...swapper.used] : undefined });
  if (!isOpen) return refuse(502, 'The host did not accept the WebSocket.');
  watch.observe({ ...seen, status: 101 });
  accept(upstream.scrub(real.protocol), (client) => {
    observeMessages(client, head, watch, true);
    relay(client, real, swapper, upstream);
  });
}
