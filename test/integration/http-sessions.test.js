import { expect, test } from 'vitest';
import { resumeSession } from '../../electron/protocol/open-session.ts';
import { Peer } from '../../electron/protocol/peer.ts';
import { StreamableHttpTransport } from '../../electron/transports/http/index.ts';
import { peerOptions } from '../../shared/options.ts';
import { beginConnecting, connectTo, failureOf, memoryTimeline, scratchMachine } from '../support/engine.js';
import { GREETING, mockHttp } from '../support/mock-http.js';

function knownSession(server, more) {
  const { timeline } = memoryTimeline();
  const machine = scratchMachine();
  const transport = new StreamableHttpTransport(
    { endpoint: server.endpoint, knownSessionId: 'known', ...more },
    timeline,
    machine,
  );
  return {
    transport,
    timeline,
    resume: (saved) => resumeSession(transport, saved, { options: peerOptions.parse({}), timeline, machine }),
  };
}

test.each([
  [undefined, 1],
  [false, 0],
])(
  'with ownsSession %s, closing sends %i DELETE, never hangs on the GET, and is no error',
  async (ownsSession, deletes) => {
    const server = await mockHttp({ GET: (exchange) => exchange.stream(), DELETE: (exchange) => exchange.status(405) });
    const client = await connectTo(server.settings({ ownsSession }));
    await expect.poll(() => server.all('GET')).toHaveLength(1);
    await Promise.all([client.connection.disconnect(), client.connection.transport.close()]);
    expect([server.all('DELETE').length, client.connection.status, client.troubles()]).toEqual([
      deletes,
      deletes ? 'disconnected' : 'detached',
      [],
    ]);
    await expect.poll(() => server.all('GET')[0].socket.destroyed).toBe(true);
  },
);

test('DELETE needs a session, and waits at most connectionTimeout', async () => {
  const sessionless = await mockHttp({}, { session: '' });
  await (await connectTo(sessionless.settings())).connection.disconnect();
  expect(sessionless.all('DELETE')).toEqual([]);
  const client = await connectTo((await mockHttp({ DELETE: () => {} })).settings({ connectionTimeout: 1000 }));
  await client.connection.disconnect();
  expect(client.events('session not ended')).toEqual(['DELETE was not answered within the connectionTimeout of 1 s.']);
});

test('resumeSession opens the GET at once, exposes what was saved, and ends the session on close', async () => {
  const server = await mockHttp({ GET: (exchange) => exchange.stream() });
  const { transport, resume } = knownSession(server);
  const saved = {
    serverCapabilities: { tools: {} },
    serverInfo: { name: 'saved' },
    serverInstructions: 'Be kind.',
    negotiatedProtocolVersion: '2025-06-18',
  };
  expect((await resume({ ...saved, lastEventId: 'e7' })).details).toMatchObject(saved);
  await expect.poll(() => server.steps()).toEqual(['GET']);
  await transport.close();
  expect(server.steps()).toEqual(['GET', 'DELETE']);
  expect(server.seen[0].headers).toMatchObject({
    'mcp-session-id': 'known',
    'mcp-protocol-version': '2025-06-18',
    'last-event-id': 'e7',
  });
});

test('resumeSession defaults to 2025-11-25, and refuses a modern revision or no serverInfo', async () => {
  const { transport, resume } = knownSession(await mockHttp());
  expect((await failureOf(resume({ serverInfo: {}, negotiatedProtocolVersion: '2026-07-28' }))).message).toMatch(
    /^negotiatedProtocolVersion: /,
  );
  expect((await failureOf(resume({}))).message).toMatch(/^serverInfo: /);
  expect((await resume({ serverInfo: {} })).details.negotiatedProtocolVersion).toBe('2025-11-25');
  await transport.close();
});

test('a handshake with knownSessionId fails, pointing to resumeSession', async () => {
  const server = await mockHttp();
  const { transport, timeline } = knownSession(server);
  expect((await failureOf(new Peer(transport, timeline).request('initialize', '{}'))).message).toContain(
    'use resumeSession',
  );
  expect(server.seen).toEqual([]);
});

test('a 404 for a known session closes as expired, with no fresh session until asked', async () => {
  const server = await mockHttp({
    any: (exchange) => exchange.headers['mcp-session-id'] === 'gone' && Boolean(exchange.status(404)),
  });
  const client = beginConnecting(server.settings({ knownSessionId: 'gone' }));
  await expect.poll(() => client.connection.failure?.code).toBe('expired');
  expect(server.steps()).toEqual(['GET']);
  expect(await (await connectTo(server.settings())).call()).toBe('done');
});

test.each(['a call', 'a reconnecting stream'])(
  'when %s finds the session gone, one fresh session starts and nothing is repeated',
  async (finder) => {
    let current = 'first';
    const server = await mockHttp({
      any: (exchange) =>
        ![undefined, current].includes(exchange.headers['mcp-session-id']) && Boolean(exchange.status(404)),
      initialize: (exchange) => exchange.reply(GREETING, { 'mcp-session-id': current }),
      GET: (exchange) => exchange.stream(),
    });
    const client = await connectTo(server.settings());
    await expect.poll(() => server.all('GET')).toHaveLength(1);
    current = 'second';
    const outcome = finder === 'a call' ? await failureOf(client.call()) : server.all('GET')[0].socket.destroy();
    await expect.poll(() => client.connection.session && client.connection.streamable.sessionId).toBe('second');
    expect(outcome.code).toBe(finder === 'a call' ? 'expired' : undefined);
    expect([client.events('session expired').length, await client.call()]).toEqual([1, 'done']);
    expect(server.all('initialize').map(({ headers }) => headers['mcp-session-id'])).toEqual([undefined, undefined]);
    expect([server.all('tools/call').length, server.all('DELETE').length]).toEqual([finder === 'a call' ? 2 : 1, 0]);
  },
);

test('a server that forgets every session at once is not asked for ever', async () => {
  const server = await mockHttp({
    GET: (exchange, count) => (count % 2 ? exchange.stream().response.end() : exchange.status(404)),
  });
  const { connection } = await connectTo(server.settings());
  await expect.poll(() => connection.failure?.code).toBe('expired');
  expect(server.all('initialize')).toHaveLength(2);
});
