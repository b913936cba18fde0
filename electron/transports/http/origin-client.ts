// What any HTTP client does for one origin, for MCP and OAuth alike: it names itself, keeps cookies, takes
// compressed replies, and finds a connection that works.
import type { Dispatcher } from 'undici';
import { headerIn, type HeaderList, noteEvent, type Timeline } from '../../../shared/entries.ts';
import type { Failure } from '../../../shared/failure.ts';
import type { CookieJars, HttpOptions } from '../../../shared/options.ts';
import { ACCEPTED_CODINGS, decompressed } from '../../base/content-codings.ts';
import { unlessAborted } from '../../base/waiting.ts';
import type { Machine } from '../../environment/machine.ts';
import { cookiesFor, keepCookies } from './cookies.ts';
import { isUnreachable, networkFailure, wantsHttp2 } from './failures.ts';
import { listHeaders } from './reading.ts';
import { createRoute, type Route, userAgentOf } from './route.ts';
import { CONTINUE_STAND_IN } from './unasked-continue.ts';

const VERSION_NOT_SUPPORTED = 505;

export interface Sending {
  method: string;
  url: URL;
  /** As `complete` gave them. */
  headers: HeaderList;
  body: string | undefined;
  signal: AbortSignal;
  /** Whether it does no harm if the server gets it twice. */
  repeatable: boolean;
  /** Its entry in the timeline. */
  entry: number;
}

export interface Received {
  status: number;
  headers: HeaderList;
  /** As it comes over the wire. */
  body: Dispatcher.ResponseData['body'];
  /** The body, decompressed. */
  content: AsyncIterable<Buffer>;
}

export class OriginClient {
  private route: Route;
  /** Streams may still be open on these. */
  private readonly earlierRoutes: Route[] = [];
  private readonly options: HttpOptions;
  private readonly jars: CookieJars;
  private http2 = false;
  private hasAnswered = false;

  constructor(
    origin: string,
    server: HttpOptions,
    private readonly timeline: Timeline,
    private readonly machine: Machine,
  ) {
    // The client certificate and the socket are the server's alone.
    const elsewhere = { endpoint: origin, clientCertificateFile: undefined, socketPath: undefined };
    this.options = origin === new URL(server.endpoint).origin ? server : { ...server, ...elsewhere };
    this.jars = server.cookieJars ?? new Map();
    this.route = createRoute(this.options, machine);
  }

  get proxy(): string | undefined {
    return this.route.proxy;
  }

  /** Adds the headers that every request has. */
  complete(url: URL, given: HeaderList): HeaderList {
    const cookie = cookiesFor(this.jars, url, headerIn(given, 'cookie'));
    const usual: HeaderList = [
      ['user-agent', userAgentOf(this.options)],
      ['accept-encoding', ACCEPTED_CODINGS],
    ];
    const headers = [
      ...given.filter(([name]) => name.toLowerCase() !== 'cookie'),
      ...usual.filter(([name]) => headerIn(given, name) === undefined),
    ];
    return cookie ? [...headers, ['cookie', cookie]] : headers;
  }

  /** Rejects with the system's own error, which `explain` puts into words. */
  async send(request: Sending): Promise<Received> {
    const { http2, hasAnswered, route } = this;
    try {
      const received = await this.dispatch(request);
      if (received.status !== VERSION_NOT_SUPPORTED || http2) return received;
      received.body.destroy();
    } catch (error) {
      if (request.signal.aborted) throw error;
      if (http2 || !wantsHttp2(error)) {
        if (!hasAnswered || !request.repeatable || isUnreachable(error)) throw error;
        this.startAfresh(route, request, 'The connection was closed without an answer. Trying once on a new one.');
        return this.dispatch(request);
      }
    }
    this.http2 = true;
    this.startAfresh(route, request, 'The server does not take HTTP/1.1. Using HTTP/2.');
    return this.dispatch(request);
  }

  explain(error: unknown, url: URL): Failure {
    const { options, hasAnswered } = this;
    return networkFailure(error, url, this.proxy, options.connectionTimeout, { ...options, hasAnswered });
  }

  async close(): Promise<void> {
    await Promise.all([this.route, ...this.earlierRoutes].map(({ dispatcher }) => dispatcher.destroy()));
  }

  /** The other idle connections of a failed route are no better than the one that was tried. */
  private startAfresh(failed: Route, { entry }: Sending, why: string): void {
    noteEvent(this.timeline, 'sent again', why, { via: entry });
    if (failed !== this.route) return;
    this.earlierRoutes.push(failed);
    this.route = createRoute(this.options, this.machine, this.http2);
  }

  private async dispatch({ method, url, headers: sent, body: text, signal, entry }: Sending): Promise<Received> {
    const answering = this.route.dispatcher.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method,
      headers: sent.flat(),
      body: text,
      signal,
      onInfo: ({ statusCode }) =>
        noteEvent(this.timeline, 'interim reply', String(statusCode === CONTINUE_STAND_IN ? 100 : statusCode), {
          via: entry,
        }),
    });
    // undici notices an abort only once it has connected.
    const { statusCode: status, headers: fields, body } = await unlessAborted(answering, signal);
    this.hasAnswered = true;
    // Whoever reads the body gets its errors; nobody else should crash on them.
    body.on('error', () => {});
    const headers = listHeaders(fields);
    keepCookies(this.jars, url, headers);
    return { status, headers, body, content: decompressed(body, String(fields['content-encoding'] ?? '')) };
  }
}
