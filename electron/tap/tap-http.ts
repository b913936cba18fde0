// A reverse proxy on loopback for one server. Bodies pass unchanged, and so do headers but for those of the hop.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { headerIn, type HeaderList } from '../../shared/entries.ts';
import { messageOf } from '../../shared/failure.ts';
import type { HttpOptions } from '../../shared/options.ts';
import type { Machine } from '../environment/machine.ts';
import { networkFailure } from '../transports/http/failures.ts';
import { HeaderCommands } from '../transports/http/header-commands.ts';
import { createRoute, type Route } from '../transports/http/route.ts';
import { listenOnLoopback } from '../transports/http/loopback-listener.ts';
import { rewritingEndpoint } from './tap-endpoint.ts';
import type { HttpRecord } from './tap-http-record.ts';

const OF_THE_HOP = /^(connection|keep-alive|transfer-encoding|upgrade|te|trailer|expect|host|proxy-\w+)$/i;

export interface HttpTap {
  /** What the host should connect to. It holds no secret. */
  url: string;
  close(): Promise<void>;
}

function endToEnd(raw: string[]): HeaderList {
  return raw.flatMap((name, index): HeaderList =>
    index % 2 === 0 && !OF_THE_HOP.test(name) ? [[name, raw[index + 1] ?? '']] : [],
  );
}

function overridden(headers: HeaderList, by: HeaderList): HeaderList {
  return [...headers.filter(([name]) => headerIn(by, name.toLowerCase()) === undefined), ...by];
}

async function bodyOf(request: IncomingMessage, limit: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) if ((size += chunk.length) <= limit) chunks.push(chunk);
  return size > limit ? undefined : Buffer.concat(chunks);
}

/** An event stream that can be changed without making its headers wrong. */
function isPlainStream(headers: HeaderList): boolean {
  const fixed = headerIn(headers, 'content-encoding') ?? headerIn(headers, 'content-length');
  return fixed === undefined && /^text\/event-stream/i.test(headerIn(headers, 'content-type') ?? '');
}

function refuse(response: ServerResponse, status: number, message: string): void {
  const error = { code: -32000, message: `porthole tap: ${message}` };
  response
    .writeHead(status, { 'content-type': 'application/json' })
    .end(JSON.stringify({ jsonrpc: '2.0', id: null, error }));
}

class ReverseProxy {
  private readonly endpoint: URL;
  private readonly added: HeaderList;
  /** The path that the host is given: the server's own, unless that holds a secret. */
  readonly path: string;
  /** From now on, whatever breaks off was ended by the tap. */
  stopping = false;

  constructor(
    private readonly options: HttpOptions,
    private readonly route: Route,
    private readonly record: HttpRecord,
    private readonly commands: HeaderCommands,
  ) {
    const { username, password, pathname } = (this.endpoint = new URL(options.endpoint));
    this.added = Object.entries(options.additionalHeaders);
    if ((username || password) && !this.added.some(([name]) => /^authorization$/i.test(name)))
      this.added.push(['authorization', `Basic ${btoa(unescape(`${username}:${password}`))}`]);
    this.path = record.mask(this.endpoint.href).includes(pathname) ? pathname : '/mcp';
  }

  async forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { endpoint, options, record, route } = this;
    const { method = 'GET', url = '/' } = request;
    if (!url.startsWith('/')) return refuse(response, 400, 'only its own server is behind this address.');
    const path = url === this.path ? endpoint.pathname + endpoint.search : url;
    const gone = new AbortController();
    response.on('close', () => response.writableFinished || gone.abort());
    const body = await bodyOf(request, options.maxMessageSize);
    if (!body) return refuse(response, 413, `the request is larger than ${options.maxMessageSize} bytes.`);
    const printing = this.commands.current();
    const printed = await printing.catch((error: unknown) => {
      record.refused(messageOf(error));
      refuse(response, 502, record.mask(messageOf(error)));
    });
    if (!printed) return;
    const headers = overridden(endToEnd(request.rawHeaders), overridden(this.added, printed));
    const replying = route.dispatcher.request({
      origin: endpoint.origin,
      path,
      method,
      headers: headers.flat(),
      body: body.length > 0 ? body : null,
      signal: gone.signal,
      responseHeaders: 'raw',
    });
    const exchange = record.request(method, endpoint.origin + path, headers, body);
    try {
      const reply = await replying;
      if (reply.statusCode === 401) this.commands.expire(printing);
      const replyHeaders = endToEnd(reply.headers as unknown as string[]);
      const back = (address: string): string => this.backThroughTap(address, request);
      response.sendDate = false;
      response.writeHead(
        reply.statusCode,
        replyHeaders.flatMap(([name, value]) => [name, /^location$/i.test(name) ? back(value) : value]),
      );
      // A stream may be silent for long, and the host waits for its headers.
      if (reply.body.readableLength === 0) response.flushHeaders();
      (method === 'GET' && isPlainStream(replyHeaders) ? reply.body.pipe(rewritingEndpoint(back)) : reply.body).pipe(
        response,
      );
      const observer = exchange.response(reply.statusCode, replyHeaders);
      await new Promise((resolve, reject) =>
        reply.body.on('data', observer.bytes).on('end', resolve).on('error', reject),
      ).finally(observer.end);
    } catch (error) {
      if (this.stopping) return exchange.cut('The tap was stopped while this request was open.');
      if (gone.signal.aborted) return exchange.cut('The host closed this request.');
      const { message } = networkFailure(error, new URL(endpoint.origin), route.proxy, options.connectionTimeout);
      exchange.cut(response.headersSent ? `The server cut its response short: ${messageOf(error)}` : message, 'error');
      if (response.headersSent) response.destroy();
      else refuse(response, 502, record.mask(message));
    }
  }

  /** A redirect or an endpoint on the server's own origin would take the host past the tap. */
  private backThroughTap(address: string, { headers }: IncomingMessage): string {
    if (URL.parse(address)?.origin !== this.endpoint.origin) return address;
    return address.replace(/^\w+:\/\/[^/?#]*/, () => `http://${headers.host}`);
  }
}

export async function tapHttp(
  options: HttpOptions,
  port: number,
  machine: Machine,
  record: HttpRecord,
): Promise<HttpTap> {
  const route = createRoute(options, machine);
  const commands = new HeaderCommands(options, record, machine);
  const proxy = new ReverseProxy(options, route, record, commands);
  const open = new Set<Promise<unknown>>();
  const listener = await listenOnLoopback(
    port,
    (request, response) => {
      const forwarding: Promise<unknown> = proxy
        .forward(request, response)
        .catch(() => response.destroy())
        .finally(() => open.delete(forwarding));
      open.add(forwarding);
    },
    (reason) => record.refused(reason),
  );
  return {
    url: listener.origin + proxy.path,
    async close() {
      proxy.stopping = true;
      await listener.close();
      await Promise.all([route.dispatcher.destroy(), commands.close()]);
      // Each has its end to record.
      await Promise.all(open);
    },
  };
}
