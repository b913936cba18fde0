import { setTimeout as sleep } from 'node:timers/promises';
import undiciTimers from 'undici/lib/util/timers.js';
import { expect, test } from 'vitest';
import { connectTo, failureOf } from '../support/engine.js';
import { logMessage, mockHttp, textResult } from '../support/mock-http.js';
import { startSdkHttp } from '../support/servers.js';

const positions = (server) => server.all('GET').map(({ headers }) => headers['last-event-id']);
const stopped = (client) => expect.poll(() => client.events('stream stopped')).toHaveLength(1);

test.each([
  [undefined, 3],
  [0, 1],
  [4, 5],
])('maxReconnectionAttempts %s makes %i requests of a failing GET', async (maxReconnectionAttempts, requests) => {
  const server = await mockHttp({ GET: (exchange) => exchange.status(503) });
  const client = await connectTo(server.settings({ maxReconnectionAttempts }));
  await stopped(client);
  expect([server.all('GET').length, await client.call()]).toEqual([requests, 'done']);
});

test.each([408, 409, 429])('a GET answered %i is tried again', async (status) => {
  const server = await mockHttp({
    GET: (exchange, count) => (count === 1 ? exchange.status(status) : exchange.stream().event(logMessage('through'))),
  });
  const client = await connectTo(server.settings());
  await expect.poll(() => client.notifications).toEqual(['through']);
});

test.each([405, 404, 400])('a %i to the first GET is not retried, and calls work', async (status) => {
  const server = await mockHttp({ GET: (exchange) => exchange.status(status) });
  const client = await connectTo(server.settings());
  await expect.poll(() => client.events(status === 400 ? 'stream stopped' : 'no notification stream')).toHaveLength(1);
  expect([await client.call(), server.all('GET').length, client.connection.streamable.streamStatuses]).toEqual([
    'done',
    1,
    [],
  ]);
});

test('a stream that closes at once waits defaultReconnectionInterval between capped attempts', async () => {
  const server = await mockHttp({ GET: (exchange) => exchange.stream().response.end() });
  await stopped(await connectTo(server.settings({ defaultReconnectionInterval: 300 })));
  const [first, second, third, fourth] = server.all('GET');
  expect(Math.min(second.at - first.at, third.at - second.at)).toBeGreaterThan(280);
  expect(fourth).toBeUndefined();
});

test('no attempt follows a disconnect', async () => {
  const server = await mockHttp({ GET: (exchange) => exchange.stream().response.end() });
  const client = await connectTo(server.settings({ defaultReconnectionInterval: 200, maxReconnectionAttempts: 1000 }));
  await expect.poll(() => client.connection.streamable.streamStatuses[0].state).toBe('waiting');
  await client.connection.disconnect();
  await sleep(500);
  expect(server.steps().at(-1)).toBe('DELETE');
});

test('retry: replaces the interval for every later attempt', async () => {
  const server = await mockHttp({
    GET: (exchange, count) => (count === 1 ? exchange.stream().response.end('retry: 5\n\n') : exchange.status(500)),
  });
  const client = await connectTo(server.settings({ defaultReconnectionInterval: 1e6 }));
  await stopped(client);
  expect(client.events('waiting to reconnect').map((text) => text.split(' (')[0])).toEqual([
    'attempt 1 of 2 in 5 ms',
    'attempt 2 of 2 in 5 ms',
  ]);
});

test('any event resets the count of attempts', async () => {
  const server = await mockHttp({
    GET: (exchange, count) =>
      count % 2 === 0 && count < 7
        ? exchange
            .stream()
            .event(logMessage(count))
            .then(() => exchange.response.end())
        : exchange.status(500),
  });
  const client = await connectTo(server.settings());
  await stopped(client);
  expect([client.notifications, server.all('GET').length]).toEqual([[2, 4, 6], 8]);
});

test('a resumed GET stream delivers missed messages exactly once, even when the server repeats one', async () => {
  const server = await mockHttp({
    GET: (exchange, count) =>
      exchange
        .stream()
        .response.write(
          (count === 1 ? [1, 2] : [2, 3, 4])
            .map((n) => `id: e${n}\ndata: ${JSON.stringify(logMessage(n))}\n\n`)
            .join(''),
        ),
  });
  const client = await connectTo(server.settings());
  await expect.poll(() => client.entries.at(-1).eventId).toBe('e2');
  server.all('GET')[0].socket.destroy();
  await expect.poll(() => client.events('stream resumed')).toHaveLength(1);
  await expect.poll(() => client.notifications).toEqual([1, 2, 3, 4]);
  expect(positions(server)).toEqual([undefined, 'e2']);
  expect(client.entries.filter(({ note }) => note === 'duplicate')).toMatchObject([{ eventId: 'e2' }]);
});

test('a call dropped on an SDK server gets every progress event exactly once, and is not sent again', async () => {
  const client = await connectTo({
    transport: 'http',
    endpoint: await startSdkHttp(),
    protocolVersion: '2025-11-25',
    defaultReconnectionInterval: 200,
  });
  const seen = [];
  const onProgress = ({ progress }) => seen.push(progress) === 2 && client.connection.transport.dropStreams();
  expect(await client.call('slow_count', { steps: 12, stepMs: 60 }, { onProgress })).toBe('Counted to 12.');
  expect(seen).toEqual(Array.from({ length: 12 }, (_, index) => index + 1));
  expect(client.entries.filter(({ method }) => method === 'tools/call')).toHaveLength(1);
  expect(client.events('reconnect 1 of 2')[0]).toMatch(/^GET with Last-Event-ID: e-\d+/);
});

test('CRLF, comments, an empty first event and data over several lines; the response then comes by polling', async () => {
  const server = await mockHttp({
    'tools/call': ({ stream }) =>
      stream().response.end(
        ': hello\r\n\r\nid: primed\r\ndata:\r\n\r\ndata: {"jsonrpc":"2.0",\r\n: aside\r\ndata: "method":"notifications/message",\r\ndata: "params":{"data":"once"}}\r\n\r\n',
      ),
    GET: (exchange) => {
      const polls = positions(server).filter(Boolean).length;
      if (!exchange.headers['last-event-id']) return exchange.status(405);
      return polls < 5
        ? exchange.stream().response.end()
        : exchange.stream().event(server.all('tools/call')[0].responseTo(textResult('polled')), 'last');
    },
  });
  const client = await connectTo(server.settings());
  expect([await client.call(), client.notifications, client.troubles()]).toEqual(['polled', ['once'], []]);
  expect(positions(server).filter(Boolean)).toEqual(Array(5).fill('primed'));
});

test('a stream that ends with no response and no id fails its call, which is not sent again', async () => {
  const server = await mockHttp({ 'tools/call': (exchange) => exchange.stream().response.end() });
  const client = await connectTo(server.settings());
  expect((await failureOf(client.call())).message).toContain('ended early');
  expect([server.all('tools/call').length, positions(server).filter(Boolean)]).toEqual([1, []]);
});

test('at the limit a call fails; Retry then fetches what it missed', async () => {
  const server = await mockHttp({
    'tools/call': (exchange) =>
      exchange
        .stream()
        .event(undefined, 'e1')
        .then(() => exchange.response.end()),
    GET: (exchange) => exchange.status(exchange.headers['last-event-id'] ? 502 : 405),
  });
  const client = await connectTo(server.settings());
  expect((await failureOf(client.call())).message).toBe(
    'The tools/call stream was lost, and 2 reconnection attempts failed.',
  );
  server.handlers.GET = (exchange) =>
    exchange.stream().event(server.all('tools/call')[0].responseTo(textResult('at last')), 'e2');
  client.connection.streamable.retryStreams();
  await expect.poll(() => client.events('late reply')).toHaveLength(1);
  expect(positions(server).filter(Boolean)).toEqual(['e1', 'e1', 'e1']);
});

test('a stream and a request may be silent for over five minutes', async () => {
  const server = await mockHttp({ GET: (exchange) => exchange.stream(), 'tools/call': () => {} });
  const client = await connectTo(server.settings({ connectionTimeout: 5000 }));
  const calling = client.call();
  await expect
    .poll(() => [client.connection.streamable.streamStatuses[0].state, server.all('tools/call').length])
    .toEqual(['open', 1]);
  // undici keeps its own clock, and needs one tick to arm a timer and another to fire it.
  for (let tick = 0; tick < 3; tick++) undiciTimers.tick(600_000);
  await server.all('GET')[0].event(logMessage('still here'));
  server.all('tools/call')[0].reply(textResult('patient'));
  await expect.poll(() => client.notifications).toEqual(['still here']);
  expect([await calling, server.all('GET').length]).toEqual(['patient', 1]);
});
