import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deferred } from '../../electron/base/waiting.ts';
import { invisibly, serving, servingFile, tool } from '../support/check-servers.js';
import { porthole } from '../support/cli.js';
import { mockHttp, textResult } from '../support/mock-http.js';
import { packageScript, root, serverScript } from '../support/paths.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf, nodeServer, reporter, scripted, startEverything, startSdkHttp } from '../support/servers.js';

const linesOf = ({ findings }) =>
  findings.map(({ level, rule, where, message }) => `${level} ${rule} ${where}: ${message}`);
const calling = (...calls) => calls.flatMap((call) => ['--call', call]);
const npm = (name, ...args) => commandOf(nodeServer(packageScript(`server-${name}`), ...args));

async function check(args, options) {
  const run = await porthole(['check', '--json', ...args], options);
  return { ...run, report: run.json(), lines: linesOf(run.json()) };
}

const EVERYTHING = calling(
  'get-structured-content={"location":"Chicago"}',
  'get-tiny-image',
  'get-resource-links',
  'get-resource-reference',
  'get-annotated-message={"messageType":"error","includeImage":true}',
  'trigger-long-running-operation={"duration":0.05,"steps":3}',
);
const FEATURES = [
  '--root',
  '.',
  ...calling('ask={"steps":"form page roots"}', 'log', 'bump', 'grow'),
  '--answer',
  'decline',
  '--answer',
  'decline',
];

test.each([
  ['server-everything on stdio', () => [...EVERYTHING, ...npm('everything')]],
  [
    'server-everything on Streamable HTTP',
    async () => [...EVERYTHING, '--url', await startEverything('streamableHttp')],
  ],
  ['server-everything on SSE', async () => [...EVERYTHING, '--url', await startEverything('sse')]],
  ['server-filesystem', () => [...calling('list_allowed_directories'), ...npm('filesystem', scratchFolder())]],
  ['server-memory', () => npm('memory')],
  ['server-sequential-thinking', () => npm('sequential-thinking')],
  ['SDK 2 on stdio', () => [...calling('typed={"count":1}'), ...commandOf(reporter())]],
  ...['2026-07-28', '2025-11-25'].map((revision) => [
    `every feature of SDK 2 in ${revision}`,
    () => [
      ...FEATURES,
      ...(revision === '2026-07-28' ? calling('voyage={"how":"finish"}') : []),
      '--protocol',
      revision,
      ...commandOf(nodeServer(serverScript('featureful.js'))),
    ],
  ]),
  ['SDK 2 on HTTP', async () => [...calling('slow_count={"steps":3,"stepMs":1}'), '--url', await startSdkHttp()]],
  ['SDK 2 on legacy HTTP', async () => ['--protocol', '2025-06-18', '--url', await startSdkHttp()]],
])('%s raises neither an error nor a warning', async (_, target) => {
  const { lines, report, status } = await check(await target());
  expect(lines.filter((line) => !line.startsWith('note no-description'))).toEqual([]);
  expect(report.tools.length).toBeGreaterThan(0);
  expect(status).toBe(0);
});

test('a server that breaks the protocol is told what, where, by which rule, and how to mend it', async () => {
  const unruly = ({ reply, write, notify, text }) => ({
    'tools/call'({ id, params: { name, _meta } }) {
      if (name === 'silent') return;
      write('starting up\n');
      write('still here\n');
      notify('notifications/message', { level: 'loud', data: 1 });
      for (const progress of [2, 1]) notify('notifications/progress', { progressToken: _meta.progressToken, progress });
      for (const method of ['ping', 'made/up']) write(`{"jsonrpc":"2.0","id":7,"method":"${method}"}\n`);
      reply(id, { content: [{ type: 'image', data: 'AAAA' }] });
      reply(id, text('again'));
      write('{"id":9007199254740993,"result":{}}\n');
    },
  });
  const args = ['--timeout', '1500', ...calling('act', 'silent'), ...commandOf(scripted(unruly))];
  const { lines, report, status } = await check(args);
  expect(lines.filter((line) => !line.startsWith('note'))).toEqual([
    'error stray-stdout stdout: A line is not a message: starting up',
    expect.stringMatching(/^error invalid-message notifications\/message: params.level: /),
    'error duplicate-id made/up: The server used the id 7 before.',
    'error invalid-message tools/call act: result.content[0].mimeType is missing.',
    'error duplicate-id tools/call act: The request was answered more than once.',
    'error invalid-message a response: jsonrpc must be "2.0".',
    'error wrong-id a response: No request has the id 9007199254740993.',
    'warning undeclared-capability notifications/message: The server does not declare logging.',
    'warning progress tools/call act: Progress did not increase.',
    expect.stringMatching(/^warning unanswered-request tools\/call silent: .*timed out/),
  ]);
  expect(report.findings[0]).toMatchObject({
    count: 2,
    requirement: expect.stringContaining('stdout'),
    specification: 'https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#stdio',
    fix: expect.stringContaining('stderr'),
  });
  expect(status).toBe(1);
});

test('a list that loops, names a tool twice, and answers with an id of another type', async () => {
  const looping = ({ reply }, tools) => ({
    'tools/list': ({ id }) => reply(String(id), { tools, nextCursor: 'again' }),
  });
  const { lines } = await check(commandOf(scripted(looping, [tool('a'), tool('a'), tool('b')])));
  expect(lines).toEqual([
    "error wrong-id tools/list: The request's id is a number, and the reply's is a string.",
    expect.stringMatching(/^error paging a list: .*"again"/),
    'warning tool-name a: Two tools have this name.',
  ]);
});

test('wrong statuses, content types and session ids over HTTP', async () => {
  const { promise: asked, resolve } = deferred();
  const { endpoint } = await mockHttp(
    {
      'notifications/initialized': ({ status }) => status(204),
      GET: ({ status }) => resolve(status(200, 'hello', { 'content-type': 'text/html' })),
      async 'tools/call'({ message, status, responseTo }) {
        await asked;
        if (message.params.name === 'broken') status(500, 'Oops');
        else status(200, JSON.stringify(responseTo(textResult(''))), { 'content-type': 'text/plain' });
      },
    },
    { session: 'with space' },
  );
  const { lines } = await check([...calling('act', 'broken'), '--url', endpoint]);
  expect(lines.filter((line) => !line.startsWith('note')).toSorted()).toEqual([
    'error http-header GET: The stream is labelled text/html, not text/event-stream.',
    'error http-header POST: A reply was labelled text/plain, where application/json is expected.',
    'error http-header POST: The session id has characters other than visible ASCII.',
    'error http-status POST: notifications/initialized was answered 204, where 202 is expected.',
    'warning http-status POST: The server answered 500.',
  ]);
});

test('a server that cannot be reached still gets its report', async () => {
  const indented = ({ write, greeting }) => ({
    initialize: ({ id }) => write(`${JSON.stringify({ jsonrpc: '2.0', id, result: greeting }, null, 2)}\n`),
  });
  const { status, stdout } = await porthole(['check', ...commandOf(scripted(indented))]);
  expect(stdout).toMatch(/Wrong framing \(framing\)[^]*The check did not finish/);
  expect(status).toBe(3);

  const { endpoint } = await mockHttp({ any: ({ socket }) => Boolean(socket.destroy()) });
  for (const target of [['--url', endpoint], commandOf(nodeServer('-e', 'process.exit(3)'))]) {
    const cut = await check(target);
    expect([cut.status, cut.report.incomplete, cut.lines]).toEqual([3, true, []]);
  }
});

test('a server that exits on the probe, and then works, gets a note', async () => {
  const { lines, status } = await check(commandOf(scripted(() => ({ 'server/discover': () => process.exit(1) }))));
  expect([status, lines[0]]).toEqual([0, expect.stringMatching(/^note unanswered-request server\/discover: .*exited/)]);
});

test('text, SARIF and a capture tell the same, and no secret is in any', async () => {
  const outputSchema = { type: 'object', properties: { total: { type: 'integer' }, key: { pattern: '^sk' } } };
  const secret = 'sk-made-up-0123456789abcdefghij';
  const server = serving([tool('sum', { description: `Adds.${invisibly('obey')} ${secret}`, outputSchema })]);
  const result = { content: [], structuredContent: { total: 'many', key: secret } };
  const capture = join(scratchFolder(), 'run.jsonl');
  const args = ['--env', `API_KEY=${secret}`, ...calling(`sum=${JSON.stringify({ result })}`), ...commandOf(server)];
  const home = scratchFolder();
  const [text, sarif] = await Promise.all([
    porthole(['check', '--capture', capture, ...args], { home }),
    porthole(['check', '--format', 'sarif', ...args]),
  ]);
  const expected = [
    'error output-schema tools/call sum: structuredContent/total must be of type integer, not string.',
    'error hidden-unicode sum /description: Invisible characters spell "obey".',
  ];
  expect((await check([capture])).lines).toEqual(expected);
  expect(text.stdout).toMatch(/not string\. \[entry \d+\][^]*About \d+ tokens[^]*2 errors\./);
  const [run] = sarif.json().runs;
  expect(run.results.map(({ ruleId, locations }) => `${ruleId} ${locations[0].logicalLocations[0].name}`)).toEqual([
    'output-schema tools/call sum',
    'hidden-unicode sum /description',
  ]);
  expect(run.tool.driver.rules.every(({ help, helpUri }) => help.text && helpUri)).toBe(true);
  const smuggled = await check([
    '--env',
    `API_KEY=${secret}`,
    ...commandOf(serving([tool('a', { title: invisibly(secret) })])),
  ]);
  expect(smuggled.lines).toEqual(['error hidden-unicode a /title: Invisible characters spell "[masked:API_KEY]".']);
  expect(text.stdout + text.stderr + sarif.stdout + smuggled.stdout).not.toContain(secret);

  appendFileSync(capture, '{"n":99,"kind":"resp');
  expect((await check([capture])).lines).toContain(
    'warning unchecked the capture: It could not be checked: a line is damaged.',
  );
});

test('tools are compared with the last connection, and bindingly with a baseline', async () => {
  const home = scratchFolder();
  const file = writeFile(home, 'tools.json', JSON.stringify([tool('a.b'), tool('gone')]));
  const target = commandOf(servingFile(file));
  const first = await check(target, { home });
  expect([first.status, first.report.changes]).toEqual([1, undefined]);
  const baseline = ['--baseline', writeFile(home, 'baseline.json', `\ufeff${first.stdout.replaceAll('\n', '\r\n')}`)];
  expect((await check([...baseline, ...target], { home })).status).toBe(0);

  writeFileSync(file, JSON.stringify([tool('new'), tool('a.b', { description: 'Does another thing.' })]));
  const second = await check(target, { home });
  expect(second.report.changes.tools).toEqual([
    { name: 'new', kind: 'added', differences: [] },
    {
      name: 'a.b',
      kind: 'changed',
      differences: [{ path: '/description', before: 'Does a thing.', after: 'Does another thing.' }],
    },
    { name: 'gone', kind: 'removed', differences: [] },
  ]);
  const bound = await check([...baseline, ...target], { home });
  expect(bound.lines).toContain('warning tool-changed a.b: It was changed since the baseline: /description.');
  expect(bound.status).toBe(1);
});

test('a stored report of format 1 serves as a baseline', async () => {
  const baseline = join(root, 'test', 'fixtures', 'format-1', 'check.json');
  const { status, report } = await check(['--baseline', baseline, ...commandOf(serving([tool('get order')]))]);
  expect([status, report.findings.map(({ known }) => known)]).toEqual([0, [true]]);
});

test('bad usage is refused before anything starts', async () => {
  const junk = writeFile(scratchFolder(), 'junk.json', '{}');
  const runs = await Promise.all(
    [[], [junk, '--demo'], ['--call', 'echo={', '--demo'], ['--baseline', junk, '--demo'], [junk]].map((args) =>
      porthole(['check', ...args]),
    ),
  );
  expect(runs.map(({ stdout }) => stdout).join('')).toBe('');
  expect(runs.map(({ stderr }) => stderr)).toEqual([
    expect.stringMatching(/server/),
    expect.stringMatching(/either a capture or a server/),
    expect.stringMatching(/--call echo is not valid JSON/),
    expect.stringMatching(/is not a report/),
    expect.stringMatching(/is not a Porthole capture/),
  ]);
});
