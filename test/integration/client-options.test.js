import { describe, expect, test } from 'vitest';
import { makeCall, toolCall } from '../../electron/connections/call.ts';
import { ServerRun } from '../../electron/connections/server-run.ts';
import { UnaddressedErrors } from '../../electron/protocol/unaddressed-errors.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { joinCommandLine } from '../../shared/command-line.ts';
import { porthole } from '../support/cli.js';
import { connectTo, failToConnect, failureOf, planOf, scratchMachine } from '../support/engine.js';
import { DISCOVERY, GREETING, mockHttp, textResult } from '../support/mock-http.js';
import { scratchFolder, writeFile } from '../support/scratch.js';

const script = (code) => joinCommandLine([process.execPath, writeFile(scratchFolder(), 'print.cjs', code)]);

describe('header commands', () => {
  test('the output is a secret, and refused requests share one new run', async () => {
    let accepted = 'Bearer made-up-value-1';
    const server = await mockHttp({
      any: ({ headers, status }) => headers.authorization !== accepted && Boolean(status(401)),
    });
    const command = script(`const fs = require('fs'); fs.appendFileSync('runs', '.');
      console.log('Bearer made-up-value-' + fs.statSync('runs').size)`);
    const settings = { headerCommands: [{ name: 'Authorization', command }], standaloneStream: false };
    const { call, lines, events } = await connectTo(server.settings(settings));
    accepted = 'Bearer made-up-value-2';
    expect(await Promise.all([call(), call()])).toEqual(['done', 'done']);
    accepted = 'none';
    expect((await failureOf(call())).details.status).toBe(401);
    expect(events('header command')).toHaveLength(3);
    expect(lines.join()).not.toContain('made-up-value');
    accepted = 'Bearer made-up-value-3';
  });

  test('a key that the command spells out is never recorded', async () => {
    const server = await mockHttp();
    const command = `${script('console.log(process.argv[2])')} made-up-value-9`;
    const { lines, events } = await connectTo(server.settings({ headerCommands: [{ name: 'X-Corp', command }] }));
    expect(events('header command')).toHaveLength(1);
    expect(lines.join()).not.toContain('made-up-value');
  });

  test('without a name it prints several, and a reference stays one word', async () => {
    const server = await mockHttp();
    const command = `${script('console.log(JSON.stringify({ A: process.argv[2], b: "2" }))')} $ODD`;
    const settings = { headerCommands: [{ command }], additionalHeaders: [{ name: 'B', value: 'typed' }] };
    await connectTo(server.settings(settings), scratchMachine({ ODD: 'x; "y z' }));
    expect(server.seen[0].headers).toMatchObject({ a: 'x; "y z', b: '2' });
  });

  test('the output of one that fails is masked in its stderr, which is shown without carriage returns', async () => {
    const command = script(`const key = ['made', 'up', 'value', 7].join('-');
      console.log(key); console.error('+ echo ' + key + '\\r\\n+ false\\r'); process.exitCode = 1`);
    const { endpoint } = await mockHttp();
    const { stderr } = await porthole(['info', '--header-command', `X-Key: ${command}`, '--url', endpoint]);
    expect(stderr).toContain('code 1.\n  + echo [masked:X-Key]\n  + false\nTry it');
  });

  test.each([
    ['fails', () => ({ command: script('process.exit(3)') }), 'exited with code 3'],
    ['prints two lines', () => ({ command: script('console.log("made-up\\nvalue")') }), 'line break'],
    ['hangs', () => ({ command: script('setInterval(() => {}, 1000)') }), 'did not finish', 100],
    ['needs a shell', () => ({ command: 'a | b' }), 'needs a shell'],
    ['was imported', () => ({ command: 'absent --flag', needsApproval: true }), /once you allow it.*absent --flag/],
  ])('one that %s is explained, and nothing is sent', async (_, header, complaint, connectionTimeout) => {
    const server = await mockHttp();
    const headerCommands = [{ name: 'X-Key', ...header() }];
    expect((await failToConnect(server.settings({ headerCommands, connectionTimeout }))).failure.message).toMatch(
      complaint,
    );
    expect(server.seen).toEqual([]);
  });
});

test('--meta needs a name', async () => {
  const { endpoint } = await mockHttp();
  expect((await porthole(['call', 'act', '--meta', '=x', '--url', endpoint])).stderr).toContain('or NAME=VALUE');
});

test('the flags for _meta, a header command and the standalone stream reach the wire', async () => {
  const server = await mockHttp();
  const flags = ['--meta', '{"n":9007199254740993}', '--meta', 'a/b=c=d', '--no-standalone-stream'];
  const header = ['--header-command', `X-Key: ${script('console.log("made-up-key")')}`];
  expect(await porthole(['call', 'act', ...flags, ...header, '--url', server.endpoint])).toMatchObject({ status: 0 });
  const [{ body, headers }] = server.all('tools/call');
  expect([body, headers['x-key']]).toEqual([
    expect.stringContaining('"n":9007199254740993,"a/b":"c=d"'),
    'made-up-key',
  ]);
  expect(server.steps()).not.toContain('GET');
});

async function modernRun(handlers) {
  const capabilities = { tools: {}, extensions: { 'io.modelcontextprotocol/tasks': {} } };
  const server = await mockHttp({
    'server/discover': ({ reply }) => reply({ ...DISCOVERY, capabilities }),
    ...handlers,
  });
  const run = new ServerRun({ masker: new Masker([]) });
  await run.connect(planOf(server.settings()));
  return { server, call: (call) => makeCall(run, call), end: () => run.dispose() };
}

test('a header mismatch lists the tools again and retries once, with all of the params', async () => {
  const region = (count) => ({ type: 'string', ...(count > 1 && { 'x-mcp-header': 'Region' }) });
  const { server, call, end } = await modernRun({
    'tools/list': ({ reply }, count) =>
      reply({ tools: [{ name: 'act', inputSchema: { type: 'object', properties: { region: region(count) } } }] }),
    'tools/call': ({ headers, reply, refuse }) =>
      headers['mcp-param-region'] === 'eu' ? reply(textResult('done')) : refuse(400, -32020),
  });
  await call({ method: 'tools/call', params: '{"name":"act","arguments":{"region":"eu"},"_meta":{"k":1},"x":2}' });
  expect(server.all('tools/call')[1].message.params).toMatchObject({ _meta: { k: 1 }, x: 2 });
  expect((await failureOf(call(toolCall('act', '{"region":"us"}')))).details.rpc.code).toBe(-32020);
  expect(server.all('tools/call')).toHaveLength(4);
  await end();
});

test('a notification on subscriptions/listen ends the wait for a task', async () => {
  const task = { taskId: 't1', status: 'working', pollIntervalMs: 3_600_000 };
  const done = { ...task, status: 'completed', result: textResult('finished') };
  const { server, call, end } = await modernRun({
    'tools/call': ({ reply }) => reply({ resultType: 'task', ...task }),
    'subscriptions/listen': (exchange) =>
      exchange.stream().event({ jsonrpc: '2.0', method: 'notifications/tasks', params: done }),
    'tasks/get': ({ reply }) => reply(done),
  });
  expect((await call(toolCall('act', '{}'))).result).toEqual(textResult('finished'));
  const [listen] = server.all('subscriptions/listen');
  expect(listen.message.params.notifications).toEqual({ taskIds: ['t1'] });
  await expect.poll(() => listen.socket.destroyed).toBe(true);
  await end();
});

test('an error without an id goes to the one request left unanswered, unless a notification explains it', () => {
  const blamed = [];
  const errors = new UnaddressedErrors(({ answers }) => blamed.push(answers));
  errors.received({ value: { error: { code: -32600 } } }, [1, 2]);
  expect(blamed).toEqual([]);
  errors.replied(1);
  errors.notificationSent(3);
  errors.received({ value: { error: { code: -32600 } } }, [3, 4]);
  errors.replied(3);
  expect(blamed).toEqual([2]);
});

test('a silent crash in mid-call is not blamed on the command', async () => {
  const code = `require('readline').createInterface(process.stdin).on('line', (line) => {
    const { id, method } = JSON.parse(line);
    if (method === 'tools/call') process.exit(1);
    if (id) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: ${JSON.stringify(GREETING)} }));
  })`;
  const { call } = await connectTo({ transport: 'stdio', command: process.execPath, arguments: ['-e', code] });
  expect((await failureOf(call())).details.hint).toMatch(/had been answering, so it crashed/);
});
