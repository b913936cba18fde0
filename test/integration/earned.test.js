import { expect, test } from 'vitest';
import { Checker } from '../../electron/checks/checker.ts';
import { Views } from '../../electron/mcp-apps/views.ts';
import { sourceOfTool } from '../../electron/mcp-apps/view-sources.ts';
import { readSkillFile } from '../../electron/protocol/skills.ts';
import { utf8Check } from '../../electron/transports/utf8-check.ts';
import { skippableClock } from '../support/clock.js';
import { porthole } from '../support/cli.js';
import { connectTo, failToConnect, failureOf, memoryTimeline } from '../support/engine.js';
import { DISCOVERY, GREETING, mockHttp, textResult } from '../support/mock-http.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf, scripted } from '../support/servers.js';
import { openWorkspace } from '../support/workspace.js';

const captureOf = ({ lines }) =>
  writeFile(
    scratchFolder(),
    'capture.jsonl',
    `{"porthole":"capture","format":1,"name":"x","startedAt":"2026-01-01T00:00:00Z"}\n${lines.join('\n')}\n`,
  );

function checksOf(client) {
  const checker = new Checker(captureOf(client));
  checker.finish();
  return checker.report;
}

test.each([
  [Buffer.from('aé€😀\uFFFDz'), undefined],
  [Buffer.from('caf\xe9 au lait', 'latin1'), '0xE9'],
  [Buffer.from([0x61, 0xff, 0x62]), '0xFF'],
])('wherever the bytes %j are cut, only those that are not UTF-8 are warned of', (bytes, named) => {
  for (let cut = 0; cut <= bytes.length; cut++) {
    const { timeline, events } = memoryTimeline();
    const check = utf8Check(timeline);
    for (const chunk of [bytes.subarray(0, cut), bytes.subarray(cut)]) check(chunk);
    expect(events('not UTF-8')).toEqual(named ? [expect.stringContaining(named)] : []);
  }
});

test('a byte that is not UTF-8 is a warning and a finding, on stdio, in a body and in a stream', async () => {
  const stdio = scripted(({ write, response, text }) => ({
    'tools/call': ({ id }) => write(Buffer.from(`${response(id, text('caf\xe9'))}\n`, 'latin1')),
  }));
  const overHttp = async (type, frame) => {
    const answer = ({ responseTo, status }) =>
      status(200, Buffer.from(frame(JSON.stringify(responseTo(textResult('caf\xe9')))), 'latin1'), {
        'content-type': type,
      });
    return (await mockHttp({ 'tools/call': answer })).settings();
  };
  const http = [
    await overHttp('application/json', String),
    await overHttp('text/event-stream', (json) => `data: ${json}\n\n`),
  ];
  for (const settings of [stdio, ...http]) {
    const client = await connectTo(settings);
    expect(await client.call()).toBe('caf\uFFFD');
    expect(checksOf(client).findings).toMatchObject([{ rule: 'encoding', message: expect.stringContaining('0xE9') }]);
  }
});

test('different pages under one cursor are all listed and checked, and are no fault', async () => {
  const server = await mockHttp({
    'tools/list': ({ reply }, n) =>
      reply({ tools: [{ name: `t${n}`, inputSchema: { type: 'object' } }], nextCursor: n < 4 ? 'more' : undefined }),
  });
  const client = await connectTo(server.settings());
  expect(await client.session.list('tools')).toHaveLength(4);
  const { tools, findings } = checksOf(client);
  expect([tools.length, findings.filter(({ level }) => level === 'error')]).toEqual([4, []]);
});

test('a result of an unknown type fails the command, and a HAR with no entries is refused', async () => {
  const server = scripted(
    ({ reply, text }, discovery) => ({
      'server/discover': ({ id }) => reply(id, discovery),
      'tools/call': ({ id }) => reply(id, { ...text('half'), resultType: 'partial' }),
    }),
    DISCOVERY,
  );
  const home = scratchFolder();
  const call = await porthole(['call', 'act', '--capture', 'c.jsonl', ...commandOf(server)], { home });
  expect(call).toMatchObject({ status: 1, stderr: expect.stringContaining('its resultType is "partial"') });
  const har = await porthole(['log', 'c.jsonl', '--export', 'har'], { home });
  expect(har).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('nothing to export') });
});

test.each([
  ['{"error":{"code":-32000,"message":"Bad Request: No valid session ID provided"}}', 'expired'],
  ['{"error":{"code":-32000,"message":"Bad Request: Server not initialized"}}', 'expired'],
  ['{"jsonrpc":"2.0","error":{"code":-32602,"message":"Invalid session name"}}', 'rpc'],
  ['Bad JSON', 'http'],
])('a 400 that says %s counts as %s', async (body, code) => {
  const server = await mockHttp({ 'tools/call': ({ status }) => status(400, body) });
  const client = await connectTo(server.settings());
  expect((await failureOf(client.call())).code).toBe(code);
});

test('a resume needs an answer, and a failed one leaves the session alone', async () => {
  const server = await mockHttp({ ping: ({ status }) => status(502) });
  const settings = server.settings({ knownSessionId: 'known' });
  expect((await failToConnect(settings)).failure.message).toContain('502');
  expect(server.all('DELETE')).toEqual([]);
  Object.assign(server.handlers, { GET: () => {}, ping: ({ refuse }) => refuse(200, -32601) });
  expect((await connectTo(settings)).connection.status).toBe('connected');
});

test('a server that has gone is not answering, and its session is kept when it cannot be ended', async () => {
  const server = await mockHttp();
  const workspace = openWorkspace();
  const saved = await workspace.add(server.settings());
  await saved.connect();
  await saved.connection.detach();
  await saved.connect('session-1');
  await saved.catalog.toolsListed;
  expect(saved.state.session.unreachable).toBe(false);
  server.stop();
  await expect.poll(() => saved.callTool('one', 'act', '{}').then(() => saved.state.session.unreachable)).toBe(true);
  await saved.connection.disconnect();
  expect(workspace.state.detached).toMatchObject([{ sessionId: 'session-1' }]);
});

test('a detached call keeps its time, can be cancelled, and ends when another session starts', async () => {
  const server = await mockHttp({ 'tools/call': (exchange, n) => exchange.stream().event(undefined, `e${n}`) });
  const skip = skippableClock();
  const saved = await openWorkspace().add(server.settings({ requestTimeout: 60_000 }));
  await saved.connect();
  await saved.catalog.toolsListed;
  const calls = ['one', 'two'].map((callId) => saved.callTool(callId, 'act', '{}'));
  await expect.poll(() => saved.connection.streamable.requestPositions, { interval: 5 }).toHaveLength(2);
  await saved.connection.detach();
  saved.calls.cancel('one');
  skip(60_000);
  await saved.connect();
  expect((await Promise.all(calls)).map(({ problem }) => problem.code)).toEqual(['cancelled', 'closed']);
});

test("a skill's file says what it was held against", async () => {
  const text = '---\nname: s\n---\n';
  const session = { request: async (_, params) => ({ result: { contents: [{ ...JSON.parse(params), text }] } }) };
  const skill = { uri: 'skill://s/SKILL.md', frontmatter: { name: 's' }, resources: 'dynamic' };
  expect((await readSkillFile(session, skill)).checked).toBe('frontmatter');
  expect((await readSkillFile(session, skill, 'notes.md')).checked).toBe('nothing');
});

test.each([
  [undefined, 'https://listed.example'],
  [{ ui: { csp: { resourceDomains: ['https://read.example'] } } }, 'https://read.example'],
])('an App whose content has the _meta %j may load from %s', async (_meta, site) => {
  const uri = 'ui://view';
  const server = await mockHttp({
    initialize: ({ reply }) => reply({ ...GREETING, capabilities: { tools: {}, resources: {} } }),
    'tools/list': ({ reply }) => reply({ tools: [{ name: 'act', _meta: { ui: { resourceUri: uri } } }] }),
    'resources/list': ({ reply }) =>
      reply({ resources: [{ uri, _meta: { ui: { csp: { resourceDomains: ['https://listed.example'] } } } }] }),
    'resources/read': ({ reply }) =>
      reply({ contents: [{ uri, mimeType: 'text/html;profile=mcp-app', text: 'Hi', _meta }] }),
  });
  const saved = await openWorkspace().add(server.settings());
  await saved.connect();
  await saved.catalog.toolsListed;
  const { allowed } = await new Views().add(sourceOfTool(saved, { tool: 'act', toolArguments: '{}' }, []));
  expect(allowed).toEqual([site]);
});
