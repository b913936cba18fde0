import { request } from 'node:http';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test, vi } from 'vitest';
import { porthole, startPorthole } from '../support/cli.js';
import { cliScript, packageScript } from '../support/paths.js';
import { captureOf } from '../support/recordings.js';
import { scratchFolder } from '../support/scratch.js';

const MODERN = { versionNegotiation: { mode: { pin: '2026-07-28' } } };

async function listening(capture, ...flags) {
  const { child, output, finished } = startPorthole(['replay', capture, '--port', '0', ...flags]);
  onTestFinished(async () => {
    child.kill();
    expect((await finished).status).toBe(0);
  });
  await vi.waitUntil(() => output.stdout.includes('/mcp'), 20_000);
  return new URL(output.stdout.trim());
}

const TRANSPORTS = {
  stdio: (capture) =>
    new StdioClientTransport({
      command: process.execPath,
      args: [cliScript, 'replay', capture, '--instant'],
      stderr: 'ignore',
    }),
  http: async (capture) => new StreamableHTTPClientTransport(await listening(capture, '--instant')),
};

async function connected(transport, options) {
  const client = new Client({ name: 'test', version: '1' }, options);
  await client.connect(await transport);
  onTestFinished(() => client.close());
  return client;
}

/** What `porthole replay` prints for these lines of input. */
async function answers(capture, lines, flags = ['--instant']) {
  const { child, finished } = startPorthole(['replay', capture, ...flags]);
  child.stdin.end(lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\r\n'));
  return (await finished).stdout.trim().split('\n');
}

const call = (id, name, args, more) => ({
  jsonrpc: '2.0',
  id,
  method: 'tools/call',
  params: { name, arguments: args, ...more },
});
const said = (text) => ({ content: [{ type: 'text', text }] });

test.each([
  [
    'legacy',
    'trigger-long-running-operation',
    { duration: 0.1, steps: 2 },
    ['--', process.execPath, packageScript('server-everything')],
  ],
  ['modern', 'slow_count', { stepMs: 20, steps: 2 }, ['--demo']],
])('the SDK client of either era gets the answers of a %s server, on stdio and HTTP', async (_, name, args, target) => {
  const capture = join(scratchFolder(), 'run.jsonl');
  const typed = Object.entries(args).flatMap(([key, value]) => ['--arg', `${key}=${value}`]);
  const { content } = (await porthole(['call', name, ...typed, '--json', '--capture', capture, ...target])).json();
  for (const transport of Object.values(TRANSPORTS)) {
    for (const era of [{}, MODERN]) {
      const client = await connected(transport(capture), era);
      expect(client.getServerVersion().name).toMatch(/everything|porthole-demo/);
      expect((await client.listTools()).tools.map((tool) => tool.name)).toContain(name);
      const reordered = Object.fromEntries(Object.entries(args).toReversed());
      const progress = [];
      const { onmessage } = client.transport;
      // The client's own callback misses progress that comes in one chunk with the reply.
      client.transport.onmessage = (message, extra) => {
        if (message.method === 'notifications/progress') progress.push(message.params.progress);
        onmessage(message, extra);
      };
      expect((await client.callTool({ name, arguments: reordered }, { onprogress() {} })).content).toEqual(content);
      expect(progress).toEqual([1, 2]);
      await expect(client.callTool({ name, arguments: { ...args, steps: 3 } })).rejects.toThrow(
        new RegExp(`not recorded. The nearest is tools/call ${name} .*differs in arguments.steps`),
      );
    }
  }
});

test('digits, ids and errors come through exactly, and repeats come in order', async () => {
  const capture = captureOf([
    ['tools/call', '{"name":"get","arguments":{"id":9007199254740993,"n":1.0}}', '{"id":9007199254740993}'],
    ['tools/call', { name: 'next', arguments: {} }, said('one')],
    ['tools/call', { name: 'next' }, said('two')],
    ['resources/read', { uri: 'a://gone' }, { error: { code: -32002, message: 'Gone' } }],
  ]);
  const get = (id) =>
    `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"arguments":{"n":1,"id":${id}},"name":"g\\u0065t"}}`;
  const lines = await answers(capture, [
    `\uFEFF${get('9007199254740993')}`,
    get('9007199254740992'),
    ...['a', 'b', 'c'].map((id) => call(id, 'next')),
    { jsonrpc: '2.0', id: 'd', method: 'resources/read', params: { uri: 'a://gone' } },
    'junk',
  ]);
  const line = (id) => lines.find((text) => text.includes(`"2.0","id":${id},`));
  expect(line('9007199254740993')).toBe('{"jsonrpc":"2.0","id":9007199254740993,"result":{"id":9007199254740993}}');
  expect(line('9007199254740992')).toContain('differs in arguments.id');
  expect(['"a"', '"b"', '"c"'].map((id) => JSON.parse(line(id)).result)).toEqual(['one', 'two', 'two'].map(said));
  expect(JSON.parse(line('"d"')).error).toEqual({ code: -32002, message: 'Gone' });
  expect(line('null')).toContain('-32700');
});

test('a masked argument matches any secret, and a miss repeats none', async () => {
  const capture = captureOf([['tools/call', { name: 'login', arguments: { auth: 'Bearer [masked:T]!' } }, said('in')]]);
  const lines = await answers(capture, [
    call(1, 'login', { auth: 'Bearer made-up-1!' }),
    call(2, 'login', { auth: 'Basic made-up-2!' }),
  ]);
  expect(lines.map(JSON.parse).find(({ id }) => id === 1).result).toEqual(said('in'));
  expect(lines.join()).toContain('differs in arguments.auth');
  expect(lines.join()).not.toContain('made-up');
});

test('bytes that held a secret are served as valid base64', async () => {
  const whole = btoa('KEY=made-up-secret1\nMODE=fast and loose\n');
  const blob = `${whole.slice(0, 6)}[masked:KEY]${whole.slice(25)}`;
  const content = [
    { type: 'resource', resource: { uri: 'a://b', blob } },
    { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgo[masked:KEY]AAAA' },
  ];
  const structuredContent = { data: '[masked:KEY]' };
  const capture = captureOf([
    ['resources/read', { uri: 'a://b' }, { contents: [{ uri: 'a://b', blob }] }],
    ['tools/call', { name: 'get', arguments: {} }, { content, structuredContent }],
  ]);
  const client = await connected(TRANSPORTS.stdio(capture));
  const { contents } = await client.readResource({ uri: 'a://b' });
  expect(atob(contents[0].blob)).toBe('KEY=[masked:KEY]\nMODE=fast and loose\n');
  expect(await client.callTool({ name: 'get', arguments: {} })).toMatchObject({
    content: [{ resource: contents[0] }, { data: btoa('[masked:KEY]') }],
    structuredContent,
  });
});

test('the recorded pace decides which of two replies comes first, and a cancelled one never comes', async () => {
  const capture = captureOf([
    ['tools/call', { name: 'slow' }, said('slow'), { took: 300 }],
    ['tools/call', { name: 'endless' }, said('endless'), { took: 3_600_000 }],
    ['tools/call', { name: 'quick' }, said('quick')],
  ]);
  const cancel = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 2 } };
  const lines = await answers(capture, [call(1, 'slow'), call(2, 'endless'), call(3, 'quick'), cancel], []);
  expect(lines.map((line) => JSON.parse(line).id)).toEqual([3, 1]);
});

test.each([
  ['legacy', {}],
  ['modern', MODERN],
])('a %s client hears of a list that changes where it did in the recording', async (era, options) => {
  const tools = (...names) => ({ tools: names.map((name) => ({ name, inputSchema: { type: 'object' } })) });
  const capture = captureOf([
    ['initialize', {}, { capabilities: { tools: { listChanged: true } }, serverInfo: { name: 's', version: '1' } }],
    ['tools/list', {}, tools('unlock')],
    ['tools/call', { name: 'unlock' }, said('done'), { after: [{ method: 'notifications/tools/list_changed' }] }],
    ['tools/list', {}, tools('unlock', 'more')],
  ]);
  const client = await connected(TRANSPORTS.stdio(capture), options);
  const changed = new Promise((resolve) => client.setNotificationHandler('notifications/tools/list_changed', resolve));
  if (era === 'modern') await client.listen({ toolsListChanged: true });
  for (const _ of [1, 2]) expect((await client.listTools()).tools).toHaveLength(1);
  await client.callTool({ name: 'unlock' });
  await changed;
  expect((await client.listTools()).tools).toHaveLength(2);
});

test('over HTTP a web page, junk and an unknown session are refused', async () => {
  const url = await listening(captureOf([['tools/call', { name: 'a' }, said('a')]]));
  const status = (headers, body = JSON.stringify(call(1, 'a'))) =>
    new Promise((resolve) =>
      request(url, { method: 'POST', headers }, (response) => resolve(response.resume().statusCode)).end(body),
    );
  expect(await status({})).toBe(200);
  expect(await status({ origin: 'https://page.invalid' })).toBe(403);
  expect(await status({ host: 'page.invalid' })).toBe(403);
  expect(await status({ 'mcp-session-id': 'none' })).toBe(404);
  expect(await status({}, '{')).toBe(400);
});

test('a file with nothing to replay, or a bad port, is refused by name', async () => {
  expect(await porthole(['replay', captureOf([])])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/nothing to replay/),
  });
  expect(await porthole(['replay', 'absent.jsonl'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/cannot be read/),
  });
  expect((await porthole(['replay', 'x', '--port', '70000'])).stderr).toContain('--port takes');
});
