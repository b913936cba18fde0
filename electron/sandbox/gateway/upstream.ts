// Really sends what may leave, by the same route as Porthole's own requests. It follows no redirect.
import type { Readable, Transform } from 'node:stream';
import { type Dispatcher, WebSocket } from 'undici';
import type { HeaderList } from '../../../shared/entries.ts';
import type { NetworkPolicy } from '../../../shared/observations.ts';
import { httpOptions } from '../../../shared/options.ts';
import { type Machine, parentVariables } from '../../environment/machine.ts';
import { listHeaders } from '../../transports/http/reading.ts';
import { codingsIn, decoderFor } from '../../base/content-codings.ts';
import { createRoute } from '../../transports/http/route.ts';
import type { Unpacked } from './decoding.ts';
import { headerOf, type RequestHead } from './request-head.ts';
import type { Passage } from './passage.ts';
import { Scrubber, type Swap, type Swapper } from './secret-swap.ts';

const ONE_HOP = /^(:.*|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|http2-settings|alt-svc)$/i;
const SET_ANEW = /^(host|content-length|expect|sec-websocket-.*)$/i;
/** With these, a reply could hold a secret in a form or in slices that cannot be recognized. */
const HINDERS_SCRUBBING = /^(accept-encoding|range|if-range)$/i;
const MOST_ROUTES = 64;

export interface Reply {
  status: number;
  headers: HeaderList;
  /** The body, and the steps that it must pass through. */
  body: [Readable, ...Transform[]];
}

const without = (headers: HeaderList, names: RegExp): HeaderList => headers.filter(([name]) => !names.test(name));

export class Upstream {
  private readonly routes = new Map<string, Dispatcher>();
  private readonly secrets: Swap[];
  private readonly scrubber: Scrubber | undefined;

  constructor(
    policy: NetworkPolicy,
    private readonly machine: Machine,
  ) {
    const tokens = (policy.registries ?? []).flatMap(({ authorization }) => authorization?.split(' ').at(-1) ?? []);
    this.secrets = [...policy.secretHosts, ...tokens.map((real) => ({ name: 'registry', real, decoy: 'withheld' }))];
    this.scrubber = this.secrets.length > 0 ? new Scrubber(this.secrets) : undefined;
  }

  /** `text` is bytes as Latin-1. */
  scrub(text: string): string {
    return this.scrubber?.scrub(text) ?? text;
  }

  async send(
    head: RequestHead,
    body: { sent: Buffer; unpacked: Unpacked },
    passage: Passage,
    swapper: Swapper,
    signal: AbortSignal,
  ): Promise<Reply> {
    let headers = this.headersFor(head, passage, swapper);
    const { bytes, undone, isWhole } = body.unpacked;
    // A body that had to be changed goes uncompressed, which is not possible for a file that happens to be compressed.
    const canSwap = isWhole && undone.length === codingsIn(headerOf(head.headers, 'content-encoding')).length;
    const swapped = canSwap ? swapper.inBody(bytes, headerOf(head.headers, 'content-type')) : bytes;
    const isChanged = !swapped.equals(bytes);
    if (isChanged) headers = without(headers, /^content-encoding$/i);
    const reply = await this.routeTo(passage.origin).request({
      origin: passage.origin,
      path: swapper.inPath(head.path),
      method: head.method,
      headers: headers.flat(),
      body: isChanged ? swapped : body.sent.length > 0 ? body.sent : undefined,
      signal,
    });
    reply.body.on('error', () => {});
    const received: Reply = { status: reply.statusCode, headers: listHeaders(reply.headers), body: [reply.body] };
    const scrubber = swapper.encoded.length > 0 ? new Scrubber([...swapper.encoded, ...this.secrets]) : this.scrubber;
    const clean = scrubber ? scrubbed(received, scrubber, head.method) : received;
    return { ...clean, headers: without(clean.headers, ONE_HOP) };
  }

  openWebSocket(head: RequestHead, passage: Passage, swapper: Swapper): WebSocket {
    const offered = headerOf(head.headers, 'sec-websocket-protocol').match(/[^\s,]+/g) ?? [];
    const socket = new WebSocket(passage.origin.replace('http', 'ws') + swapper.inPath(head.path), {
      dispatcher: this.routeTo(passage.origin),
      headers: this.headersFor(head, passage, swapper),
      protocols: offered.map((protocol) => swapper.inHeader(protocol)),
    });
    socket.binaryType = 'arraybuffer';
    return socket;
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.routes.values(), (route) => route.destroy()));
  }

  private headersFor(head: RequestHead, { authorization }: Passage, swapper: Swapper): HeaderList {
    const own = without(without(head.headers, ONE_HOP), SET_ANEW);
    const headers = (this.scrubber ? without(own, HINDERS_SCRUBBING) : own).map(([name, value]): [string, string] => [
      name,
      swapper.inHeader(value),
    ]);
    if (this.scrubber) headers.push(['accept-encoding', 'gzip']);
    return authorization ? [...without(headers, /^authorization$/i), ['authorization', authorization]] : headers;
  }

  private routeTo(origin: string): Dispatcher {
    const known = this.routes.get(origin);
    if (known) return known;
    for (const [oldest, route] of this.routes) {
      if (this.routes.size < MOST_ROUTES) break;
      this.routes.delete(oldest);
      route.close().catch(() => {});
    }
    const caFile = parentVariables(this.machine).get('NODE_EXTRA_CA_CERTS');
    const { dispatcher } = createRoute(httpOptions.parse({ endpoint: origin, caFile }), this.machine);
    this.routes.set(origin, dispatcher);
    return dispatcher;
  }
}

function scrubbed({ status, headers, body: [source] }: Reply, scrubber: Scrubber, method: string): Reply {
  const clean = headers.flatMap(([name, value]): HeaderList =>
    scrubber.scrub(name) === name ? [[name, scrubber.scrub(value)]] : [],
  );
  if (method === 'HEAD' || status === 204 || status === 304) return { status, headers: clean, body: [source] };
  const codings = ['transfer-encoding', 'content-encoding'].flatMap((name) => codingsIn(headerOf(headers, name)));
  const decoders = codings.flatMap((coding) => decoderFor(coding) ?? []);
  if (decoders.length < codings.length) {
    source.destroy();
    throw new Error('Its reply has an unknown encoding, so it could not be searched for secrets.');
  }
  return {
    status,
    headers: without(clean, /^content-(length|encoding)$/),
    body: [source, ...decoders, scrubber.stream()],
  };
}
