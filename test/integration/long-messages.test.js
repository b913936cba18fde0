import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connectTo, failureOf } from '../support/engine.js';
import { serverScript } from '../support/paths.js';
import { nodeServer } from '../support/servers.js';

const LARGE = serverScript('large.js');
const STDIO = nodeServer(LARGE);

async function overHttp(...flags) {
  const server = spawn(process.execPath, [LARGE, '--http', ...flags]);
  onTestFinished(() => server.kill());
  return { transport: 'http', endpoint: String((await once(server.stderr, 'data'))[0]).trim() };
}

/** Asks for a long result. `meanwhile` is called in the middle of its handling, which is drawn out. */
function callLong(client, meanwhile, options, input) {
  const { timeline } = client;
  const prepare = timeline.prepare.bind(timeline);
  timeline.prepare = function* (...message) {
    setImmediate(() => meanwhile());
    for (const until = performance.now() + 100; performance.now() < until;) yield;
    yield* prepare(...message);
  };
  return client.request('tools/call', { name: 'structured', arguments: { megabytes: 1, ...input } }, options);
}

const incoming = ({ entries }) =>
  entries.filter(({ dir, message }) => dir === 'in' && message).map(({ message }) => message);
const isLong = ({ result }) => result?.structuredContent?.last === 'BIG-END';

describe.each([
  ['stdio', () => STDIO],
  ['a JSON body', () => overHttp()],
  ['an event stream', () => overHttp('--events')],
])('while a long message in %s is handled', (_name, settings) => {
  test('a later one waits for it, and Cancel does not', async () => {
    const client = await connectTo(await settings());
    const cancellation = new AbortController();
    let ping;
    const call = callLong(client, () => (ping = client.request('ping')));
    expect((await call).structuredContent.rows[5].id).toBe(5);
    await ping;
    expect(incoming(client).slice(-2).map(isLong)).toEqual([true, false]);

    await failureOf(callLong(client, () => cancellation.abort(), { signal: cancellation.signal }));
    expect(incoming(client).filter(isLong)).toHaveLength(1);
    await expect.poll(() => incoming(client).filter(isLong).length).toBe(2);
  });

  test('closing does not lose it', async () => {
    const client = await connectTo(await settings());
    let closing;
    await callLong(client, () => (closing = client.connection.disconnect())).catch(() => {});
    await closing;
    expect(incoming(client).filter(isLong)).toHaveLength(1);
  });
});

test('a server that exits after a long message loses neither it nor its last words', async () => {
  const client = await connectTo(STDIO);
  expect(isLong({ result: await callLong(client, () => {}, undefined, { thenExit: true }) })).toBe(true);
  await client.session.peer.whenClosed;
  expect(client.notifications).toEqual(Array.from({ length: 2000 }, (_, turn) => turn));
  expect(client.entries.at(-1).kind).toBe('event');
});
