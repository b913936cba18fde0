// The demo over Streamable HTTP on loopback: resumable sessions for legacy clients, and the modern era beside them.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { localhostHostValidation, localhostOriginValidation, toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  isLegacyRequest,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { NEWEST_LEGACY_REVISION } from '../../shared/revisions.ts';
import { OrderedEventStore } from './event-store.ts';
import { createDemoServer, type HttpControls } from './tools.ts';

/** Lets the reply to the tool that asked for trouble get out first. */
const TROUBLE_DELAY = 100;

/** A file marks each living session, so that one can be resumed although the demo stops with the app. */
class Sessions {
  private readonly transports = new Map<string, Promise<WebStandardStreamableHTTPServerTransport>>();
  private offlineUntil = 0;

  readonly controls: HttpControls = {
    goOffline: (ms) =>
      setTimeout(() => {
        this.offlineUntil = Date.now() + ms;
        for (const transport of this.transports.values())
          void transport.then((open) => open.closeStandaloneSSEStream());
      }, TROUBLE_DELAY),
    forgetSessions: () =>
      setTimeout(() => {
        rmSync(this.folder, { recursive: true, force: true });
        for (const transport of this.transports.values()) void transport.then((open) => open.close());
        this.transports.clear();
      }, TROUBLE_DELAY),
  };

  constructor(private readonly folder: string) {}

  async handle(request: Request): Promise<Response> {
    if (request.method === 'GET' && Date.now() < this.offlineUntil)
      return new Response('The demo is pretending to be offline.', { status: 503 });
    const id = request.headers.get('mcp-session-id');
    if (id === null) return (await this.create(randomUUID())).handleRequest(request);
    if (!/^[\w-]+$/.test(id) || !existsSync(join(this.folder, id)))
      return new Response('No such session.', { status: 404 });
    const transport = this.transports.get(id) ?? this.revive(id, request.url);
    this.transports.set(id, transport);
    return (await transport).handleRequest(request);
  }

  private async create(id: string): Promise<WebStandardStreamableHTTPServerTransport> {
    const transport: WebStandardStreamableHTTPServerTransport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => id,
      eventStore: new OrderedEventStore(),
      onsessioninitialized: () => {
        mkdirSync(this.folder, { recursive: true, mode: 0o700 });
        writeFileSync(join(this.folder, id), '');
        if (!this.transports.has(id)) this.transports.set(id, Promise.resolve(transport));
      },
      onsessionclosed: () => {
        rmSync(join(this.folder, id), { force: true });
        this.transports.delete(id);
      },
    });
    await createDemoServer(this.controls).connect(transport);
    return transport;
  }

  /** The SDK opens a session only through a handshake, so the server makes one with itself. */
  private async revive(id: string, url: string): Promise<WebStandardStreamableHTTPServerTransport> {
    const transport = await this.create(id);
    const params = {
      protocolVersion: NEWEST_LEGACY_REVISION,
      capabilities: {},
      clientInfo: { name: 'revived', version: '1' },
    };
    const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
    const reply = await transport.handleRequest(
      new Request(url, {
        method: 'POST',
        headers,
        body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'initialize', params }),
      }),
    );
    await reply.text();
    return transport;
  }
}

export async function serveDemoOverHttp(sessionFolder: string): Promise<string> {
  const sessions = new Sessions(sessionFolder);
  const modern = createMcpHandler(() => createDemoServer(sessions.controls), { legacy: 'reject' });
  const handle = toNodeHandler({
    fetch: async (request) => ((await isLegacyRequest(request)) ? sessions.handle(request) : modern.fetch(request)),
  });
  const guards = [localhostHostValidation(), localhostOriginValidation()];
  const server = createServer((request, response) => {
    // The SDK's adapter holds back a stream's headers until its first event.
    const writeHead = response.writeHead.bind(response);
    response.writeHead = ((...args: Parameters<typeof writeHead>) => {
      writeHead(...args).flushHeaders();
      return response;
    }) as typeof writeHead;
    if (guards.every((allows) => allows(request, response))) void handle(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
}
