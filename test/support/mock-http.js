// A bare legacy HTTP server that records what it is sent, and whose every step can be replaced.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text as readText } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const GREETING = {
  protocolVersion: '2025-11-25',
  capabilities: { tools: {} },
  serverInfo: { name: 'mock', version: '1' },
};
export const DISCOVERY = { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } };
export const textResult = (text) => ({ content: [{ type: 'text', text }] });
export const logMessage = (data) => ({
  jsonrpc: '2.0',
  method: 'notifications/message',
  params: { level: 'info', data },
});

export async function listenOnLoopback(server, host = '127.0.0.1') {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return server.address().port;
}

function exchangeOf(request, response, body) {
  const message = body ? JSON.parse(body) : {};
  const json = (status, value, headers) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
  const exchange = {
    step: message.method ?? request.method,
    verb: request.method,
    url: request.url,
    headers: request.headers,
    at: performance.now(),
    socket: request.socket,
    body,
    message,
    response,
    json,
    responseTo: (result) => ({ jsonrpc: '2.0', id: message.id, result }),
    reply: (result, headers) => json(200, exchange.responseTo(result), headers),
    refuse: (status, code, data, id = message.id) =>
      json(status, { jsonrpc: '2.0', id, error: { code, message: `refused with ${code}`, data } }),
    status: (status, text, headers) => response.writeHead(status, headers).end(text),
    stream(type = 'text/event-stream') {
      response.writeHead(200, { 'content-type': type }).flushHeaders();
      return exchange;
    },
    event: (value, id) =>
      new Promise((resolve) =>
        response.write(`${id ? `id: ${id}\n` : ''}data: ${value ? JSON.stringify(value) : ''}\n\n`, resolve),
      ),
  };
  return exchange;
}

/** Handlers go by JSON-RPC method, or GET and DELETE. `any` sees everything first, and returns true once it has answered. */
export async function mockHttp(overrides = {}, { tls, host, session = 'session-1' } = {}) {
  const seen = [];
  const handlers = {
    'server/discover': (exchange) => exchange.refuse(400, -32601),
    initialize: (exchange) => exchange.reply(GREETING, session ? { 'mcp-session-id': session } : {}),
    'tools/list': (exchange) => exchange.reply({ tools: [{ name: 'act', inputSchema: { type: 'object' } }] }),
    'tools/call': (exchange) => exchange.reply(textResult('done')),
    GET: (exchange) => exchange.status(405),
    DELETE: (exchange) => exchange.status(200),
    ...overrides,
  };
  const serve = async (request, response) => {
    const exchange = exchangeOf(request, response, await readText(request));
    seen.push(exchange);
    if ((await handlers.any?.(exchange)) === true) return;
    await (handlers[exchange.step] ?? (() => exchange.status(202)))(
      exchange,
      seen.filter(({ step }) => step === exchange.step).length,
    );
  };
  const listener = tls ? https.createServer(tls, serve) : http.createServer(serve);
  const port = await listenOnLoopback(listener, host);
  const endpoint = `${tls ? 'https' : 'http'}://127.0.0.1:${port}/mcp`;
  return {
    port,
    endpoint,
    seen,
    handlers,
    stop: () => listener.close().closeAllConnections(),
    all: (step) => seen.filter((exchange) => exchange.step === step),
    steps: () => seen.map(({ step }) => step),
    settings: (more) => ({ transport: 'http', endpoint, defaultReconnectionInterval: 10, ...more }),
  };
}

/** A 2024-11-05 server. POSTs to the stream's own address get `refusal`. */
export function mockSse({
  announce = () => '/messages?s=1',
  accept = (exchange) => exchange.status(202),
  refusal = 405,
} = {}) {
  let stream;
  const results = { initialize: { ...GREETING, protocolVersion: '2024-11-05' }, 'tools/call': textResult('over sse') };
  return mockHttp({
    any(exchange) {
      if (exchange.verb === 'GET')
        (stream = exchange.stream()).response.write(`event: endpoint\ndata: ${announce(exchange)}\n\n`);
      else if (!exchange.url.includes('messages')) exchange.status(refusal);
      else if (accept(exchange) !== false && results[exchange.step])
        void stream.event(exchange.responseTo(results[exchange.step]));
      return true;
    },
  });
}
