// Hands a connection to Node's HTTP/1 or HTTP/2 parser. What the parser cannot read is still observed.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';
import type { Duplex } from 'node:stream';
import { dialogueFor } from './dialogues.ts';
import { Exchange, type Services } from './exchange.ts';
import { LentStream } from './lent-stream.ts';
import type { Destination } from './passage.ts';
import { readRaw } from './raw.ts';
import { asObservation, destinationOf, headerOf, readHead } from './request-head.ts';
import { LIMITS, now, type Watch } from './watch.ts';

const MOST_STREAMS = 100;
const USUAL_IN_CONNECT = /^(host|user-agent|(proxy-)?connection)$/i;

function guard(work: Promise<void>, stream: Duplex, watch: Watch): void {
  work.catch(() => {
    watch.gap('A request could not be handled, and may not have been read.');
    stream.destroy();
  });
}

/** `tunnel` takes the connection over after a CONNECT. */
export function serveHttp1(
  stream: Duplex,
  to: Destination,
  services: Services,
  tunnel: (stream: Duplex, to: Destination) => void,
): void {
  const { watch } = services;
  const lent = new LentStream(stream, watch);
  let latest: IncomingMessage | undefined;
  const isBetweenRequests = (): boolean => latest?.complete ?? true;
  const tellUnparsed = (): void => {
    const text = isBetweenRequests() ? lent.unparsed.toString() : '';
    if (text.trim()) watch.observe({ kind: 'bytes', at: now(), host: to.host, port: to.port, text, passed: false });
    lent.forget();
  };
  const withdraw = watch.onSettle(tellUnparsed);
  lent.on('close', () => {
    withdraw();
    tellUnparsed();
  });

  const onRequest = (request: IncomingMessage, response: ServerResponse): void => {
    latest = request;
    lent.forget();
    request.on('data', () => lent.forget()).on('end', () => lent.forget());
    if (request.headers.upgrade?.toLowerCase() !== 'websocket')
      return guard(new Exchange(request, response, to, services).run(), stream, watch);
    const head = readHead(request, to);
    lent.takeBack();
    const loading = watch.during(import('./websocket.ts'));
    guard(
      loading.then(({ serveWebSocket }) => serveWebSocket(request, head, stream, services)),
      stream,
      watch,
    );
  };
  const server = createServer({ maxHeaderSize: LIMITS.headers, requireHostHeader: false, keepAliveTimeout: 0 });
  // A client may send its request and stop writing, or leave, without waiting for the reply.
  Object.assign(server, { maxHeadersCount: 0, httpAllowHalfOpen: true });
  server.on('request', onRequest).on('checkExpectation', onRequest);
  server.on('connect', (request: IncomingMessage, _lent: Duplex, early: Buffer) => {
    const target = destinationOf(request.url ?? '', true);
    const head = readHead(request, target);
    if (
      head.headers.some(([name]) => !USUAL_IN_CONNECT.test(name)) ||
      headerOf(head.headers, 'user-agent').length > 200
    )
      watch.observe(asObservation({ ...head, path: '/' }));
    lent.takeBack(early).write('HTTP/1.1 200 Connection established\r\n\r\n');
    tunnel(stream, target);
  });
  server.on('clientError', (error: Error & { rawPacket?: Buffer }) => {
    if (lent.destroyed) return;
    if (stream.readableEnded || stream.destroyed) return void lent.destroy();
    const { unparsed } = lent;
    lent.takeBack(unparsed.length > 0 ? unparsed : error.rawPacket);
    stream.write('HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Length: 0\r\n\r\n');
    readRaw(stream, to, dialogueFor(0, false), watch);
  });
  server.emit('connection', lent);
}

export function serveHttp2(stream: Duplex, to: Destination, services: Services): void {
  const { watch } = services;
  const unread = (): void => watch.gap('Part of an HTTP/2 connection was too large or malformed, and was not read.');
  const server = createHttp2Server({ maxHeaderListPairs: 1000, settings: { maxConcurrentStreams: MOST_STREAMS } });
  server.on('request', (request, response) =>
    guard(new Exchange(request, response, to, services).run(), stream, watch),
  );
  server.on('sessionError', unread);
  server.emit('connection', new LentStream(stream, watch));
}
