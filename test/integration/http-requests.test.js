import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { StreamableHttpTransport } from '../../electron/transports/http/index.ts';
import { connectTo, failToConnect, failureOf, memoryTimeline } from '../support/engine.js';
import { DISCOVERY, GREETING, logMessage, mockHttp, mockSse, textResult } from '../support/mock-http.js';

const modern = (overrides) =>
  mockHttp({
    'server/discover': (exchange) => exchange.reply(DISCOVERY, { 'mcp-session-id': 'unwanted' }),
    ...overrides,
  });

test('we send plain application/json and accept both types; replies may have a charset', async () => {
  const server = await mockHttp({
    initialize: (exchange) => exchange.reply(GREETING, { 'content-type': 'application/json; charset=utf-8' }),
    'tools/call': (exchange) =>
      exchange.stream('text/event-stream;charset=UTF-8').event(exchange.responseTo(textResult('streamed'))),
  });
  const client = await connectTo(server.settings());
  expect(await client.call()).toBe('streamed');
  for (const { headers } of server.seen.filter(({ verb }) => verb === 'POST'))
    expect(headers).toMatchObject({
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    });
  expect(client.troubles()).toEqual([]);
});

test('additionalHeaders reach POST, GET and DELETE, as do the session and the negotiated version', async () => {
  const server = await mockHttp({
    initialize: (exchange) => exchange.reply({ ...GREETING, protocolVersion: '2025-06-18' }, { 'mcp-session-id': 's' }),
  });
  const client = await connectTo(
    server.settings({ additionalHeaders: [{ name: 'X-Api-Key', value: 'made-up-header-key' }] }),
  );
  await expect.poll(() => server.all('GET')).toHaveLength(1);
  await client.connection.disconnect();
  expect(server.steps()).toEqual(['server/discover', 'initialize', 'notifications/initialized', 'GET', 'DELETE']);
  for (const { headers } of server.seen) expect(headers['x-api-key']).toBe('made-up-header-key');
  for (const { headers } of server.seen.slice(2))
    expect(headers).toMatchObject({ 'mcp-session-id': 's', 'mcp-protocol-version': '2025-06-18' });
  expect(client.lines.join()).not.toContain('made-up');
  expect(client.troubles()).toEqual([]);
});

test('a header that the transport sets keeps its value, with one warning', async () => {
  const server = await mockHttp();
  const client = await connectTo(
    server.settings({
      additionalHeaders: [
        { name: 'CONTENT-type', value: 'text/plain' },
        { name: 'Content-Length', value: '1' },
      ],
    }),
  );
  expect(server.all('initialize')[0].headers['content-type']).toBe('application/json');
  expect(client.events('header ignored')).toHaveLength(2);
});

test('credentials in the URL, its query and cookies are sent and never recorded', async () => {
  const server = await mockHttp({
    'tools/call': (exchange) =>
      exchange.reply(textResult(exchange.headers.authorization), { 'set-cookie': 'sid=made-up-cookie; Path=/' }),
  });
  const client = await connectTo(
    server.settings({ endpoint: `${server.endpoint.replace('//', '//me:made-up%2Fpw@')}?api_key=made-up-query` }),
  );
  const sent = await client.call();
  expect([atob(sent.slice(6)), server.seen[0].url]).toEqual(['me:made-up/pw', '/mcp?api_key=made-up-query']);
  expect(client.lines.join()).not.toContain('made-up');
  expect(client.lines.join()).not.toContain(sent.slice(10, -4));
});

test('name defaults to the endpoint', () => {
  const named = (name) =>
    new StreamableHttpTransport({ endpoint: 'http://127.0.0.1/mcp', name }, memoryTimeline().timeline).name;
  expect([named(), named('orders')]).toEqual(['http://127.0.0.1/mcp', 'orders']);
});

test('an HTTP error has its status and body; an error without an id belongs to its POST', async () => {
  const server = await mockHttp({
    'tools/call': (exchange) => exchange.status(503, 'try later'),
    anonymous: (exchange) => exchange.refuse(400, -32600, undefined, null),
  });
  const client = await connectTo(server.settings());
  expect(await failureOf(client.call())).toMatchObject({
    message: `POST ${server.endpoint} was answered 503 Service Unavailable.`,
    details: { evidence: 'try later' },
  });
  expect((await failureOf(client.request('anonymous'))).message).toBe(
    'anonymous failed: refused with -32600 (error -32600, HTTP 400)',
  );
  expect(client.entries.at(-1).re).toBe(client.entries.find(({ method }) => method === 'anonymous').n);
});

test('a web page in place of a reply is named, with its text', async () => {
  const server = await mockHttp({
    any: (exchange) => Boolean(exchange.status(200, '<h1>Welcome</h1>', { 'content-type': 'text/html' })),
  });
  expect((await failToConnect(server.settings())).failure).toMatchObject({
    message: 'initialize was answered 200 with text/html, but no response to it.',
    details: { evidence: '<h1>Welcome</h1>' },
  });
});

test('an empty 202 labelled JSON is fine; a 204 works, and is noted', async () => {
  const accepting = async (status, headers) =>
    connectTo(
      (
        await mockHttp({ 'notifications/initialized': (exchange) => exchange.status(status, undefined, headers) })
      ).settings(),
    );
  expect((await accepting(202, { 'content-type': 'application/json' })).troubles()).toEqual([]);
  expect((await accepting(204)).events('unexpected status')).toEqual([
    'notifications/initialized was answered 204, where 202 is expected.',
  ]);
});

test.each(['session-1', ''])('concurrent calls get their own responses (session: %j)', async (session) => {
  const server = await mockHttp(
    {
      'tools/call': (exchange, count) =>
        sleep(100 - count * 4).then(() => exchange.reply(textResult(exchange.message.params.name))),
    },
    { session },
  );
  const client = await connectTo(server.settings());
  const names = Array.from({ length: 20 }, (_, index) => `tool-${index}`);
  expect(await Promise.all(names.map((name) => client.call(name)))).toEqual(names);
});

test('text that arrives a byte at a time is exact, as JSON and as events', async () => {
  const trickle = async ({ response }, text) => {
    for (const byte of Buffer.from(text)) await sleep(response.write(Buffer.of(byte)) ? 1 : 2);
  };
  const server = await mockHttp({
    'tools/call': async (exchange, count) => {
      const reply = JSON.stringify(exchange.responseTo(textResult('é读🎉')));
      await trickle(
        exchange.stream(count === 1 ? 'application/json' : undefined),
        count === 1 ? reply : `data: ${reply}\n\n`,
      );
      exchange.response.end(
        count === 1 ? '' : [1, 2, 3].map((data) => `data: ${JSON.stringify(logMessage(data))}\n\n`).join(''),
      );
    },
  });
  const client = await connectTo(server.settings());
  expect([await client.call(), await client.call()]).toEqual(['é读🎉', 'é读🎉']);
  await expect.poll(() => client.notifications).toEqual([1, 2, 3]);
});

test.each(['application/json', 'text/event-stream'])(
  'maxMessageSize limits a reply of type %s, and the connection stays',
  async (type) => {
    const server = await mockHttp({
      huge: (exchange) => exchange.stream(type).response.write(`data: ${'x'.repeat(5000)}`),
    });
    const client = await connectTo(server.settings({ maxMessageSize: 2000 }));
    expect((await failureOf(client.request('huge'))).code).toBe('limit');
    expect(await client.call()).toBe('done');
  },
);

test('a same-origin 307 keeps method, body and headers, and is logged', async () => {
  const server = await mockHttp({
    any: (exchange) => exchange.url === '/mcp' && Boolean(exchange.status(307, '', { location: '/mcp/' })),
  });
  const client = await connectTo(server.settings({ additionalHeaders: [{ name: 'X-Team', value: 'blue' }] }));
  const [typed, followed] = server.all('initialize');
  expect([typed.url, followed.url]).toEqual(['/mcp', '/mcp/']);
  expect(followed).toMatchObject({ verb: 'POST', body: typed.body, headers: { 'x-team': 'blue' } });
  expect(client.events('redirected')).toHaveLength(1);
});

test('a 301, another origin and a loop are refused, naming the address', async () => {
  const other = await mockHttp();
  for (const [status, location, reason, requests] of [
    [301, '/mcp/', 'into a GET', 1],
    [307, other.endpoint, 'another origin', 1],
    [308, '/mcp', 'more than 5', 6],
  ]) {
    const server = await mockHttp({ any: (exchange) => Boolean(exchange.status(status, '', { location })) });
    const { message } = (await failToConnect(server.settings())).failure;
    expect([message.includes(reason), message.includes(location), server.seen.length]).toEqual([true, true, requests]);
  }
  expect(other.seen).toEqual([]);
});

test('modern requests mirror method, name and marked arguments, and never carry a session', async () => {
  const properties = {
    region: { type: 'string', 'x-mcp-header': 'Region' },
    id: { type: 'integer', 'x-mcp-header': 'Id' },
    absent: { type: 'boolean', 'x-mcp-header': 'Absent' },
  };
  const tools = [
    { name: '读', inputSchema: { properties } },
    { name: 'invalid', inputSchema: { properties: { n: { type: 'number', 'x-mcp-header': 'N' } } } },
  ];
  const server = await modern({ 'tools/list': (exchange) => exchange.reply({ tools }) });
  const { session, connection, events } = await connectTo(
    server.settings({ additionalHeaders: [{ name: 'Mcp-Session-Id', value: 'typed' }] }),
  );
  const listed = await session.list('tools');
  expect([listed.length, events('tool left out')[0]]).toEqual([1, expect.stringContaining('invalid')]);
  await session.callTool('读', '{"region":" padded ","id":9007199254740993,"absent":null}', listed[0]);
  await connection.disconnect();

  expect(server.steps()).toEqual(['server/discover', 'tools/list', 'tools/call']);
  const [{ headers, body }] = server.all('tools/call');
  expect(Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('mcp-')))).toEqual({
    'mcp-protocol-version': '2026-07-28',
    'mcp-method': 'tools/call',
    'mcp-name': '=?base64?6K+7?=',
    'mcp-param-region': '=?base64?IHBhZGRlZCA=?=',
    'mcp-param-id': '9007199254740993',
  });
  expect(body).toContain('"id":9007199254740993');
  expect(Object.keys(JSON.parse(body).params._meta).map((key) => key.replace('io.modelcontextprotocol/', ''))).toEqual([
    'protocolVersion',
    'clientInfo',
    'clientCapabilities',
  ]);
});

test('a broken modern stream loses its request, even with event ids', async () => {
  const server = await modern({
    'tools/call': (exchange) =>
      exchange
        .stream()
        .event(logMessage(1), 'e1')
        .then(() => exchange.response.end()),
  });
  expect((await failureOf((await connectTo(server.settings())).call())).message).toContain(
    'This revision cannot resume',
  );
  expect(server.steps()).toEqual(['server/discover', 'tools/call']);
});

test.each([
  [() => 'messages?s=1', '/api/messages?s=1'],
  [() => '/messages?s=1', '/messages?s=1'],
  [({ headers }) => `http://${headers.host}/absolute/messages`, '/absolute/messages'],
])('the SSE endpoint resolves against the stream (%#), with headers on every request', async (announce, expected) => {
  const server = await mockSse({ announce, accept: (exchange) => exchange.json(200, { accepted: true }) });
  const client = await connectTo(
    server.settings({
      endpoint: server.endpoint.replace('/mcp', '/api/sse'),
      transportMode: 'sse',
      additionalHeaders: [{ name: 'X-Api-Key', value: 'made-up' }],
    }),
  );
  expect(await client.call()).toBe('over sse');
  expect(server.seen.map(({ url, headers }) => [url, headers['x-api-key']])).toEqual(
    ['/api/sse', expected, expected, expected].map((url) => [url, 'made-up']),
  );
  expect(client.troubles()).toEqual([]);
});

test('a 404 for the announced address shows both URLs; another origin is not contacted', async () => {
  const lost = await mockSse({ accept: (exchange) => !exchange.status(404) });
  const { failure } = await failToConnect(lost.settings({ transportMode: 'sse' }));
  expect(failure.message).toContain('/messages?s=1 was answered 404');
  expect(failure.details.hint).toMatch(new RegExp(`${lost.endpoint}.*prefix`));
  const other = await mockHttp();
  expect(
    (await failToConnect((await mockSse({ announce: () => other.endpoint })).settings({ transportMode: 'sse' })))
      .failure.message,
  ).toContain('Nothing was sent there');
  expect(other.seen).toEqual([]);
});

test('the end of an SSE stream closes the connection, without reconnection', async () => {
  const server = await mockSse();
  const { connection } = await connectTo(server.settings({ transportMode: 'sse' }));
  server.all('GET')[0].response.end();
  await expect.poll(() => connection.failure?.message).toBe('The server ended the event stream.');
  expect(server.all('GET')).toHaveLength(1);
});

test('an error whose body never ends is still reported by its status', async () => {
  const server = await mockHttp({ 'tools/call': ({ response }) => response.writeHead(500).write('Internal') });
  const { call } = await connectTo(server.settings());
  expect((await failureOf(call())).message).toContain('500');
});
