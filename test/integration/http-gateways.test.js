import { existsSync, readFileSync } from 'node:fs';
import http2 from 'node:http2';
import http from 'node:http';
import net from 'node:net';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import zlib from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { addressOf } from '../../electron/connections/http-input.ts';
import { cookiesFor, keepCookies } from '../../electron/transports/http/cookies.ts';
import { retryAfter } from '../../electron/transports/http/retry-after.ts';
import { trustedAuthorities } from '../../electron/transports/http/system-trust.ts';
import { settingsFromPaste } from '../../shared/command-line.ts';
import { makeCertificates } from '../support/certificates.js';
import { connectTo, failToConnect, failureOf, planOf, scratchMachine } from '../support/engine.js';
import { DISCOVERY, listenOnLoopback, mockHttp, mockSse, textResult } from '../support/mock-http.js';
import { connectWithOAuth, startOAuth } from '../support/oauth.js';
import { scratchFolder } from '../support/scratch.js';

const header = (name, value) => ({ additionalHeaders: [{ name, value }] });

async function serveModern(request, response) {
  const { id, method } = JSON.parse(await readText(request));
  if (method === 'subscriptions/listen')
    return response.writeHead(200, { 'content-type': 'text/event-stream' }).write(':\n\n');
  const result = method === 'server/discover' ? DISCOVERY : textResult(`${request.httpVersion} ${request.url}`);
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', id, result }));
}

describe('cookies', () => {
  test('they go back for one connection, from errors and redirects too, through Detach and Resume, masked', async () => {
    const server = await mockHttp({
      'server/discover': (exchange) => exchange.status(400, '', { 'set-cookie': 'route=node-b; HttpOnly' }),
      'tools/call': (exchange, count) =>
        count === 1
          ? exchange.status(307, '', { location: '/mcp', 'set-cookie': 'hop=second-leg' })
          : exchange.reply(textResult('done')),
    });
    const settings = server.settings(header('Cookie', 'mine=made-up-one; route=stale'));
    const { connection, call, lines } = await connectTo(settings);
    await call();
    await connection.detach();
    await connection.connect(planOf({ ...settings, knownSessionId: 'session-1' }));
    await call();
    const all = 'mine=made-up-one; route=node-b; hop=second-leg';
    expect(server.all('tools/call').map(({ headers }) => headers.cookie)).toEqual([
      'mine=made-up-one; route=node-b',
      all,
      all,
    ]);
    expect(lines.join()).not.toMatch(/node-b|second-leg|made-up-one/);
    await connection.connect(planOf(server.settings()));
    expect(server.all('initialize').at(-1).headers.cookie).toBeUndefined();
  });

  test.each([
    [['a=1; Path=/mcp', 'b=2; Path=/other'], 'http://a.test/mcp/x', 'a=1'],
    [['a=1'], 'http://a.test:8080/mcp', ''],
    [['a=1; Domain=b.test'], 'http://a.test/mcp', ''],
    [['a=1; Secure', 'b=2; Max-Age=60'], 'http://a.test/mcp', 'b=2'],
    [['a=1', 'a=; Max-Age=0', 'b=2; Expires=Thu, 01 Jan 1970 00:00:00 GMT'], 'http://a.test/mcp', ''],
    [['a=1', 'a=2', ';;'], 'http://a.test/mcp', 'a=2'],
  ])('after %j, %s is sent %j', (set, url, sent) => {
    const jars = new Map();
    keepCookies(
      jars,
      new URL('http://a.test/mcp'),
      set.map((cookie) => ['set-cookie', cookie]),
    );
    expect(cookiesFor(jars, new URL(url))).toBe(sent);
  });
});

test('every request names Porthole, or what the user says, and states its length', async () => {
  const server = await mockHttp();
  await (await connectTo(server.settings())).call();
  for (const { verb, headers, body } of server.seen) {
    expect(headers['user-agent']).toMatch(/^Porthole\/\d/);
    if (verb === 'POST') expect(headers['content-length']).toBe(String(body.length));
  }
  await connectTo(server.settings(header('User-Agent', 'mine/1')));
  expect(server.all('initialize').at(-1).headers['user-agent']).toBe('mine/1');
});

test.each([
  [undefined, /^Porthole\//],
  [header('User-Agent', 'mine/1'), /^mine\/1$/],
])("OAuth's requests have a User-Agent, cookies, patience and compression too, with %j", async (profile, agent) => {
  let refusals = 0;
  const world = await startOAuth({
    intercept({ path, response, send }) {
      if (path === '/mcp') return false;
      if (path.includes('authorization-server') && refusals++ === 0)
        return send(429, {}, { 'retry-after': '0', 'set-cookie': 'waf=passed-check; Path=/' });
      const end = response.end.bind(response);
      response.setHeader('content-encoding', 'gzip').end = (text) => end(zlib.gzipSync(text));
      return false;
    },
  });
  const client = await connectWithOAuth(world, {}, { profile });
  expect(await client.call()).toBe('read it');
  const ours = world.seen.filter(({ path }) => !path.endsWith('/authorize'));
  for (const { headers } of ours) expect(headers['user-agent']).toMatch(agent);
  expect(ours.filter(({ headers }) => headers.cookie).map(({ path }) => path)).toEqual([
    '/.well-known/oauth-authorization-server',
    '/register',
    '/token',
  ]);
  expect(client.lines.join()).not.toContain('passed-check');
});

describe('detection', () => {
  test.each([
    ['500', (exchange) => exchange.status(500, 'Missing handler for request type: server/discover')],
    ['500 with an error', (exchange) => exchange.refuse(500, -32603)],
    ['401 with method-not-found', (exchange) => exchange.refuse(401, -32601)],
  ])('a probe answered %s leads to one initialize', async (_, answer) => {
    const server = await mockHttp({ 'server/discover': answer });
    await connectTo(server.settings());
    expect(server.all('initialize')).toHaveLength(1);
  });

  test('the usual refusal of the probe is no error in the capture', async () => {
    const server = await mockHttp({ 'server/discover': (exchange) => exchange.status(400, 'no session') });
    const { lines } = await connectTo(server.settings());
    expect(lines.join()).toContain('400 Bad Request');
    expect(lines.filter((line) => JSON.parse(line).level)).toEqual([]);
  });

  test('an SSE server that refuses POSTs with a JSON-RPC error is found, and its error without an id ends the call', async () => {
    const server = await mockSse();
    const { any } = server.handlers;
    const error = { jsonrpc: '2.0', id: null, error: { code: -32600, message: 'made-up refusal' } };
    server.handlers.any = (exchange) => {
      if (exchange.verb === 'POST' && exchange.url === '/mcp') return Boolean(exchange.refuse(405, -32000, null, null));
      if (exchange.message.params?.name === 'bad')
        return (server.all('GET')[0].event(error), Boolean(exchange.status(202)));
      return any(exchange);
    };
    const { call } = await connectTo(server.settings());
    expect(await call()).toBe('over sse');
    expect((await failureOf(call('bad'))).message).toContain('made-up refusal');
  });
});

test.each([
  ['location', '/mcp?lang=en-GB&ticket=KEY'],
  ['location', '/mcp#access_token=KEY'],
  ['location', '/mcp;jsessionid=KEY'],
  ['location', '/mcp?back=%2Fa%3Ftoken%3DKEY'],
  ['x-auth-request-access-token', 'KEY'],
])('a credential in the reply header %s: %s is not recorded', async (name, value) => {
  const key = 'tkQ93kd8Zx1Lp0Vb7Mn2';
  const server = await mockHttp({
    'tools/call': (exchange) => exchange.status(302, '', { [name]: value.replace('KEY', key) }),
  });
  const { call, lines } = await connectTo(server.settings());
  await failureOf(call());
  expect(lines.join()).toContain(value.replace('KEY', '[masked:'));
  expect(lines.join()).not.toContain(key);
});

describe('compression', () => {
  const rawZstd = (text) =>
    Buffer.concat([
      Buffer.from('28b52ffd0058', 'hex'),
      Buffer.from([(text.length << 3) | 1, text.length >> 5, 0]),
      Buffer.from(text),
    ]);
  const answering = (coding, pack) => (exchange) =>
    exchange.status(200, pack(JSON.stringify(exchange.responseTo(textResult('unpacked')))), {
      'content-type': 'application/json',
      'content-encoding': coding,
    });

  test('each coding is undone, within the size limit, and damage is named', async () => {
    const server = await mockHttp();
    const { call } = await connectTo(server.settings({ maxMessageSize: 4096 }));
    const callWith = (coding, pack) => ((server.handlers['tools/call'] = answering(coding, pack)), call());
    for (const [coding, pack] of [
      ['gzip', zlib.gzipSync],
      ['deflate', zlib.deflateSync],
      ['deflate', zlib.deflateRawSync],
      ['br', zlib.brotliCompressSync],
      ['zstd', rawZstd],
      ['gzip, br', (text) => zlib.brotliCompressSync(zlib.gzipSync(text))],
      ['UTF-8', String],
    ])
      expect(await callWith(coding, pack)).toBe('unpacked');
    expect((await failureOf(callWith('gzip', (text) => zlib.gzipSync(text.padEnd(1e6))))).code).toBe('limit');
    expect((await failureOf(callWith('gzip', String))).message).toContain('labelled gzip');
    for (const length of [10, 40]) {
      const { message } = await failureOf(callWith('gzip', (text) => zlib.gzipSync(text).subarray(0, length)));
      expect(message).toBe('The gzip reply to tools/call does not unpack to whole JSON.');
    }
  });

  test('a compressed event stream is read while it is open', async () => {
    const server = await mockHttp({
      'tools/call'({ response, responseTo }) {
        const gzip = zlib.createGzip({ flush: zlib.constants.Z_SYNC_FLUSH });
        gzip.pipe(response.writeHead(200, { 'content-type': 'text/event-stream', 'content-encoding': 'gzip' }));
        gzip.write(`data: ${JSON.stringify(responseTo(textResult('early')))}\n\n`);
      },
    });
    expect(await (await connectTo(server.settings())).call()).toBe('early');
  });
});

test('Retry-After is obeyed for a list, twice at most, and only shown for a call', async () => {
  const busy = (status, wait) => (exchange) => exchange.status(status, '', { 'retry-after': wait });
  const server = await mockHttp({
    'tools/list': (exchange, count) => (count === 1 ? busy(503, '0')(exchange) : exchange.reply({ tools: [] })),
    'prompts/list': busy(429, '0'),
    'resources/list': busy(429, '120'),
    'tools/call': busy(429, '1'),
  });
  const { request, call } = await connectTo(server.settings());
  expect(await request('tools/list')).toEqual({ tools: [] });
  for (const asked of [request('prompts/list'), request('resources/list'), call()].map(failureOf))
    expect((await asked).details.hint).toContain('Retry-After');
  expect(['prompts/list', 'resources/list', 'tools/call'].map((step) => server.all(step).length)).toEqual([3, 1, 1]);
  const headers = [
    ['date', 'Mon, 01 Jan 2001 00:00:00 GMT'],
    ['retry-after', 'Mon, 01 Jan 2001 00:00:30 GMT'],
  ];
  expect(retryAfter({ status: 503, headers })).toBe(30_000);
});

test('interim replies and large headers are read past', async () => {
  const server = await mockHttp({
    'tools/call'({ response, reply }) {
      response.writeContinue();
      response.writeEarlyHints({ link: '</a>; rel=preload' });
      reply(textResult('HTTP/1.1 100 Continue'), { 'x-policy': 'a'.repeat(100_000) });
    },
  });
  const { call, events } = await connectTo(server.settings());
  expect(await call()).toBe('HTTP/1.1 100 Continue');
  expect(events('interim reply')).toEqual(['100', '103']);
});

test('on a connection that was closed, a list is sent again and a call is not', async () => {
  const cutOnce = (exchange, count) => (count === 1 ? exchange.socket.destroy() : exchange.reply({ tools: [] }));
  const server = await mockHttp({ 'tools/list': cutOnce, 'tools/call': cutOnce });
  const { request, call } = await connectTo(server.settings());
  expect(await request('tools/list')).toEqual({ tools: [] });
  expect((await failureOf(call())).details.hint).toContain('may have taken effect');
  expect(server.all('tools/call')).toHaveLength(1);
});

test.each([
  [200, '<html><form><input type="password">', {}, 'sign-in page'],
  [403, '<!DOCTYPE html><title>Just a moment...</title>', {}, 'checks for a browser'],
  [502, '<html><h1>Bad Gateway</h1>', {}, 'web page'],
  [302, '', { location: 'http://127.0.0.1:1/login' }, 'sign-in page'],
])('a gateway that answers %i %s is explained', async (status, page, headers, advice) => {
  const server = await mockHttp({
    any: (exchange) => Boolean(exchange.status(status, page, { 'content-type': 'text/html', ...headers })),
  });
  expect((await failToConnect(server.settings())).failure.details.hint).toContain(advice);
});

test('a 308 keeps the login of the URL on its origin, and nothing goes to another', async () => {
  const other = await mockHttp();
  const server = await mockHttp({
    any: ({ url, status }) => url === '/mcp' && Boolean(status(308, '', { location: '/v2' })),
    'tools/call': ({ status }) => status(307, '', { location: other.endpoint }),
  });
  const { call } = await connectTo(server.settings({ endpoint: server.endpoint.replace('//', '//me:p%40ss-é@') }));
  expect(server.all('initialize')[1].headers.authorization).toBe(
    `Basic ${Buffer.from('me:p@ss-é').toString('base64')}`,
  );
  expect((await failureOf(call())).message).toContain('another origin');
  expect(other.seen).toEqual([]);
});

test('an endpoint that speaks only HTTP/2 works, with TLS and without', async () => {
  const { path, tls } = makeCertificates();
  for (const [scheme, server] of [
    ['https', http2.createSecureServer(tls, serveModern)],
    ['http', http2.createServer(serveModern)],
  ]) {
    const endpoint = `${scheme}://127.0.0.1:${await listenOnLoopback(server)}/mcp`;
    const { call, request, entries } = await connectTo({ transport: 'http', endpoint, caFile: path('ca.pem') });
    // A stream that stays open must not hold up the calls.
    request('subscriptions/listen').catch(() => {});
    await expect.poll(() => entries.filter(({ kind }) => kind === 'http-response')).toHaveLength(2);
    expect(await Promise.all([call(), call()])).toEqual(['2.0 /mcp', '2.0 /mcp']);
  }
});

test("the machine's authorities are trusted, and each TLS mistake has its own advice", async () => {
  const { path, tls } = makeCertificates();
  const [server, strict] = await Promise.all([
    mockHttp({}, { tls }),
    mockHttp({}, { tls: { ...tls, requestCert: true } }),
  ]);
  for (const name of ['SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS'])
    await connectTo(server.settings(), scratchMachine({ [name]: path('ca.pem') }));
  for (const [settings, advice] of [
    [server.settings({ caFile: path('client.pem') }), 'client.pem was read, but nothing in it issued'],
    [strict.settings({ caFile: path('ca.pem') }), 'set clientCertificateFile'],
    [server.settings({ endpoint: server.endpoint.replace('https', 'http') }), 'write https://'],
  ]) {
    const { message, details } = (await failToConnect(settings)).failure;
    expect(details.hint).toContain(advice);
    expect(message).not.toMatch(/other side closed|--use-system-ca/);
  }
});

const BUNDLE = '/etc/ssl/certs/ca-certificates.crt';

test.runIf(existsSync(BUNDLE))("every authority in the system's store is trusted", () => {
  const bare = (pem) => pem.replace(/\s/g, '');
  const trusted = trustedAuthorities(scratchMachine()).map(bare);
  const inStore = readFileSync(BUNDLE, 'utf8').match(/-----BEGIN[^]+?END CERTIFICATE-----/g);
  expect(inStore.map(bare).filter((pem) => !trusted.includes(pem))).toEqual([]);
});

test('a socket or a pipe can be the endpoint, whatever the proxy variables say', async () => {
  const socket = process.platform === 'win32' ? `\\\\.\\pipe\\porthole-${process.pid}` : join(scratchFolder(), 's');
  const endpoint = process.platform === 'win32' ? socket : `unix:${socket}`;
  const machine = scratchMachine({ HTTP_PROXY: `http://127.0.0.1:${await listenOnLoopback(net.createServer())}` });
  expect((await failToConnect({ transport: 'http', endpoint }, machine)).failure.message).toContain(socket);
  const server = http.createServer(serveModern).listen(socket);
  onTestFinished(() => server.close().closeAllConnections());
  expect(await (await connectTo({ transport: 'http', endpoint: `${endpoint}:/v1?a=b` }, machine)).call()).toBe(
    '1.1 /v1?a=b',
  );
});

test.each([
  ['unix:///run/a.sock', '/run/a.sock', '/mcp'],
  ['unix:a.sock:/', '/here/a.sock', '/'],
  ['http+unix://%2Frun%2Fa.sock/sse', '/run/a.sock', '/sse'],
  ['\\\\.\\pipe\\app:/x', '\\\\.\\pipe\\app', '/x'],
  ['npipe:////./pipe/app', '\\\\.\\pipe\\app', '/mcp'],
])('%s is the socket %s and the path %s', (typed, socketPath, path) => {
  const machine = { platform: 'linux', variables: {}, cwd: '/here' };
  expect(addressOf(settingsFromPaste(typed).endpoint, machine)).toEqual({
    socketPath,
    endpoint: `http://localhost${path}`,
  });
});
