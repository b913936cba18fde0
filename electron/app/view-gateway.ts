// The proxy that all of the window's connections go through once an MCP App has opened.
// No content security policy covers WebRTC or preconnecting, and Chromium's proxy rules cannot tell them from a page's
// requests. So this admits only the places that a page has asked for with a request that its policy allowed.
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { connectFor, placeOf } from './proxy-routes.ts';

/** Node's own limit is 16 KB, and Chromium allows an address of 2 MB. */
const maxHeaderSize = 4 * 1024 * 1024;

/** Gives the user's proxy for an address, in the words of a PAC file. */
type ResolveProxy = (url: string) => Promise<string>;

export class ViewGateway {
  /** The origin that was asked for, by host and port. */
  private readonly admitted = new Map<string, URL>();
  private readonly server = createServer({ requestTimeout: 0, maxHeaderSize })
    .on('request', (incoming, response) => void this.forward(incoming, response).catch(() => response.destroy()))
    .on('connect', (incoming, client) => void this.tunnel(incoming, client).catch(() => client.destroy()));

  constructor(private readonly resolveProxy: ResolveProxy) {}

  /** Gives the address to use as a proxy. */
  async listen(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1').unref(), 'listening');
    return `127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  admit(url: string): void {
    const origin = new URL(new URL(url).origin);
    this.admitted.set(placeOf(origin), origin);
  }

  forgetAll(): void {
    this.admitted.clear();
  }

  private originAt(place: string): URL {
    const origin = this.admitted.get(place);
    if (!origin) throw new Error(`No page asked for ${place}`);
    return origin;
  }

  private async tunnel({ url = '' }: IncomingMessage, client: Duplex): Promise<void> {
    client.on('error', () => {});
    const origin = this.originAt(url);
    const { socket } = await connectFor(origin, await this.resolveProxy(origin.href), 'tunnel');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(client, socket, client, () => socket.destroy());
  }

  private async forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(incoming.url ?? '');
    this.originAt(placeOf(url));
    const { socket, toProxy } = await connectFor(url, await this.resolveProxy(url.href), 'request');
    const { 'proxy-connection': _ours, ...headers } = incoming.headers;
    const path = toProxy ? url.href : url.pathname + url.search;
    const outgoing = request({ createConnection: () => socket, method: incoming.method, path, headers, maxHeaderSize });
    outgoing.on('error', () => response.destroy());
    pipeline(incoming, outgoing, () => {});
    response.on('close', () => socket.destroy());
    if (response.destroyed) socket.destroy();
    const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
    response.writeHead(answer.statusCode ?? 502, answer.rawHeaders).flushHeaders();
    pipeline(answer, response, () => {});
  }
}
