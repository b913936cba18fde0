import { expect, test } from 'vitest';
import { REVISIONS } from '../../shared/revisions.ts';
import { skippableClock } from '../support/clock.js';
import { beginConnecting, connectTo, failToConnect } from '../support/engine.js';
import { DISCOVERY, GREETING, mockHttp, mockSse } from '../support/mock-http.js';
import { reporter, scripted } from '../support/servers.js';

const versionOf = ({ session }) => session.details.negotiatedProtocolVersion;
const probing = (answer) => mockHttp({ 'server/discover': answer });

test('an SDK 2 server is found to be modern, and any revision can be pinned on it', async () => {
  const detected = await connectTo(reporter());
  expect([versionOf(detected), detected.session.details.serverInfo.name]).toEqual(['2026-07-28', 'reporter']);
  for (const protocolVersion of REVISIONS) {
    const client = await connectTo({ ...reporter(), protocolVersion });
    expect([versionOf(client), await client.call('typed')]).toEqual([protocolVersion, '{}']);
    expect(client.entries.some(({ method }) => method === 'server/discover')).toBe(protocolVersion === '2026-07-28');
  }
});

test.each([
  ['-32601', (exchange) => exchange.refuse(200, -32601)],
  ['-32602', (exchange) => exchange.refuse(200, -32602)],
  ['silence', (_, skip) => skip(5000)],
  ['a bare 400', (exchange) => exchange.status(400)],
  ['a bare 404', (exchange) => exchange.status(404)],
  ['a 400 with another JSON-RPC error and no id', (exchange) => exchange.refuse(400, -32000, undefined, null)],
  ['an empty result', (exchange) => exchange.reply({})],
  ['a 202', (exchange) => exchange.status(202)],
])('%s leads to initialize', async (_, answer) => {
  const skip = skippableClock();
  const server = await probing((exchange) => answer(exchange, skip));
  expect(versionOf(await connectTo(server.settings()))).toBe('2025-11-25');
  expect(server.steps().slice(0, 3)).toEqual(['server/discover', 'initialize', 'notifications/initialized']);
  expect(server.all('initialize')[0].headers['mcp-protocol-version']).toBeUndefined();
});

test('a 400 with a JSON-RPC error never leads to SSE', async () => {
  const server = await mockHttp({ initialize: (exchange) => exchange.status(400) });
  await failToConnect(server.settings());
  expect(server.steps()).toEqual(['server/discover', 'initialize']);
});

test.each([401, 403, 503])('%i never leads to initialize over Streamable HTTP', async (status) => {
  for (const answer of [
    (exchange) => exchange.status(status, 'go away'),
    (exchange) => exchange.refuse(status, -32000),
  ]) {
    const server = await probing(answer);
    expect((await failToConnect(server.settings())).failure.details.status).toBe(status);
    expect(server.steps()).not.toContain('initialize');
  }
});

test('-32022 listing a modern version repeats the probe, once', async () => {
  const unsupported = (exchange) => exchange.refuse(400, -32022, { supported: ['2026-07-28'] });
  const relenting = await probing((exchange, count) =>
    count === 1 ? unsupported(exchange) : exchange.reply(DISCOVERY),
  );
  expect(versionOf(await connectTo(relenting.settings()))).toBe('2026-07-28');
  const stubborn = await probing(unsupported);
  await failToConnect(stubborn.settings());
  expect(stubborn.steps()).toEqual(['server/discover', 'server/discover']);
});

test.each([
  ['-32022', (versions) => (exchange) => exchange.refuse(400, -32022, { supported: versions })],
  ['a result', (versions) => (exchange) => exchange.reply({ supportedVersions: versions })],
])(
  '%s listing legacy versions leads to initialize with the newest shared one; with none shared, to failure',
  async (_, listing) => {
    const server = await probing(listing(['2024-11-05', '2025-06-18', '2099-01-01']));
    await connectTo(server.settings());
    expect(server.all('initialize')[0].message.params.protocolVersion).toBe('2025-06-18');
    const foreign = await probing(listing(['2099-01-01']));
    expect((await failToConnect(foreign.settings())).failure.message).toContain('The server offers "2099-01-01"');
    expect(foreign.steps()).toEqual(['server/discover']);
  },
);

test.each([-32020, -32021])('%i surfaces without fallback', async (code) => {
  const server = await probing((exchange) => exchange.refuse(400, code));
  expect((await failToConnect(server.settings())).failure.details.rpc.code).toBe(code);
  expect(server.steps()).toEqual(['server/discover']);
});

test('initialize may answer with an older version, never a modern one, and a pin accepts no other', async () => {
  const answering = (protocolVersion) =>
    mockHttp({ initialize: (exchange) => exchange.reply({ ...GREETING, protocolVersion }) });
  const older = await answering('2025-03-26');
  expect(versionOf(await connectTo(older.settings()))).toBe('2025-03-26');
  expect((await failToConnect((await answering('2026-07-28')).settings())).failure.message).toContain(
    'in reply to initialize',
  );
  expect((await failToConnect(older.settings({ protocolVersion: '2025-06-18' }))).failure.message).toBe(
    'The revision is pinned to 2025-06-18, but the server offers "2025-03-26".',
  );
  const legacy = await probing((exchange) => exchange.status(404));
  await failToConnect(legacy.settings({ protocolVersion: '2026-07-28' }));
  expect(legacy.steps()).toEqual(['server/discover']);
});

test('transportMode: autoDetect reaches SSE and remembers it; the others never switch', async () => {
  const server = await mockSse();
  const client = await connectTo(server.settings());
  expect(await client.call()).toBe('over sse');
  expect(server.steps().slice(0, 4)).toEqual(['server/discover', 'initialize', 'GET', 'initialize']);
  server.seen.length = 0;
  await client.connection.connect(client.plan);
  expect(server.steps()[0]).toBe('GET');

  server.seen.length = 0;
  await failToConnect(server.settings({ transportMode: 'streamableHttp' }));
  expect(server.steps()).toEqual(['server/discover', 'initialize']);
  const streamable = await mockHttp();
  await failToConnect(streamable.settings({ transportMode: 'sse' }));
  expect(streamable.steps()).toEqual(['GET']);
});

test('a remembered verdict that stops working is probed again', async () => {
  const server = await mockHttp();
  const client = await connectTo(server.settings());
  Object.assign(server.handlers, {
    initialize: (exchange) => exchange.refuse(400, -32601),
    'server/discover': (exchange) => exchange.reply(DISCOVERY),
  });
  await client.connection.connect(client.plan);
  expect(client.connection.session.modern).toBe(true);
});

test("when both transports fail the POST's error leads, and the connection can be tried again", async () => {
  const server = await mockHttp({
    any: (exchange) => Boolean(exchange.status(exchange.verb === 'GET' ? 418 : 404, 'nothing here')),
  });
  const { failure, events, connection, plan } = await failToConnect(server.settings());
  expect(failure).toMatchObject({
    message: expect.stringMatching(/^POST .* 404 Not Found/),
    details: { evidence: 'nothing here' },
    cause: { details: { status: 418 } },
  });
  expect(events('SSE failed too')).toHaveLength(1);
  server.handlers.any = undefined;
  await connection.connect(plan);
  expect(connection.status).toBe('connected');
});

test('neither a network error nor cancellation leads to initialize or SSE', async () => {
  const cutting = await probing((exchange) => exchange.socket.destroy());
  expect((await failToConnect(cutting.settings())).failure.code).toBe('network');
  expect(cutting.steps()).toEqual(['server/discover']);

  const silent = await probing(() => {});
  const client = beginConnecting(silent.settings());
  await expect.poll(() => silent.seen).toHaveLength(1);
  await client.connection.disconnect('by you');
  expect([client.connection.status, client.events('connecting cancelled'), silent.steps()]).toEqual([
    'disconnected',
    ['by you'],
    ['server/discover'],
  ]);
});

test('stdio falls back on the same process, or restarts once if the probe kills it', async () => {
  expect((await connectTo(scripted())).events('process started')).toHaveLength(1);
  const client = await connectTo(scripted(() => ({ 'server/discover': () => process.exit(1) })));
  expect(client.events('process started')).toHaveLength(2);
  expect(JSON.parse((await client.request('received')).lines[0]).method).toBe('initialize');
});

test('a modern server that starts too slowly for the probe is probed again', async () => {
  const slowModern = ({ reply, refuse }) => {
    let start;
    const started = new Promise((resolve) => (start = resolve));
    return {
      'server/discover': ({ id }) =>
        started.then(() => reply(id, { supportedVersions: ['2026-07-28'], capabilities: {} })),
      initialize: ({ id }) => {
        start();
        setImmediate(() => refuse(id, -32020));
      },
    };
  };
  const skip = skippableClock();
  const client = beginConnecting(scripted(slowModern));
  await expect.poll(() => client.texts('request')).toHaveLength(1);
  skip(5000);
  await client.connecting;
  expect(client.entries.filter(({ kind }) => kind === 'request').map(({ method }) => method)).toEqual([
    'server/discover',
    'initialize',
    'server/discover',
  ]);
  expect(versionOf({ session: client.connection.session })).toBe('2026-07-28');
});
