import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { porthole, startPorthole } from '../support/cli.js';
import { mockHttp, mockSse } from '../support/mock-http.js';
import { cliScript, packageScript, scratchEnvironment } from '../support/paths.js';
import { isRunning, scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf, nodeServer, reporter, scripted, startSdkHttp } from '../support/servers.js';

const SECRET = 'made-up-cloud-secret-4417';
const words = (line) => line.split(' ');
const firstText = (run) => JSON.parse(run.json().content[0].text);

test.each([
  ['tools', 'tools'],
  ['resources', 'resources'],
  ['templates', 'resourceTemplates'],
  ['prompts', 'prompts'],
])('list %s prints the merged list of server-everything', async (kind, member) => {
  const run = await porthole(['list', kind, '--json', ...commandOf(nodeServer(packageScript('server-everything')))]);
  expect([run.status, Object.keys(run.json())]).toEqual([0, [member]]);
  expect(run.json()[member].length).toBeGreaterThan(1);
});

test('the demo works over stdio and over HTTP in both eras', async () => {
  for (const more of ['', ' --transport auto', ' --transport auto --protocol 2026-07-28']) {
    expect(await porthole(words(`call slow_count --arg steps=2 --arg stepMs=0 --demo${more}`))).toMatchObject({
      status: 0,
      stdout: 'Counted to 2.\n',
      stderr: expect.stringContaining('[progress] 2 of 2'),
    });
  }
});

test("--arg takes its type from the tool's schema and adds to --args", async () => {
  const run = await porthole([
    ...words('call typed --json --args {"text":"old","on":false} --arg text=007 --arg count=-7 --arg tags=["a=b"]'),
    ...commandOf(reporter()),
  ]);
  expect(firstText(run)).toEqual({ text: '007', count: -7, on: false, tags: ['a=b'] });
  expect(await porthole([...words('call typed --arg count=many'), ...commandOf(reporter())])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--arg count must be a number'),
  });
});

test('digits, key order and duplicate keys survive both ways', async () => {
  const mirror = scripted(({ write }) => ({
    mirror: ({ id }, line) =>
      write(`{"jsonrpc":"2.0","id":${id},"result":${line.slice(line.indexOf('"params":') + 9, -1)}}\n`),
  }));
  const params = '{"b":9007199254740993,"2":1.0,"b":1e400}';
  expect((await porthole(['request', 'mirror', '--json', '--params', params, ...commandOf(mirror)])).stdout).toBe(
    `${params}\n`,
  );
});

test('stdio flags reach the server, and the flags after -- are its own', async () => {
  const home = scratchFolder();
  writeFile(home, 'sub/.env', 'FROM_FILE=1');
  const flags = words('--env A=b=c --env EMPTY= --unset-env HOME --env-file sub/.env --cwd sub');
  const { env, cwd, args } = firstText(
    await porthole(['call', 'report', '--json', ...flags, ...commandOf(reporter('--json', '--', '--help'))], { home }),
  );
  expect([cwd, args, Object.keys(env).toSorted()]).toEqual([
    join(home, 'sub'),
    ['--json', '--', '--help'],
    ['A', 'EMPTY', 'FROM_FILE', 'PATH', 'TERM'],
  ]);
  expect([env.A, env.EMPTY]).toEqual(['b=c', '']);
});

test('secrets are withheld by default, named when inherited, and masked unless --reveal; the capture always is', async () => {
  const options = { env: { CLOUD_SECRET: SECRET }, home: scratchFolder() };
  const report = (...flags) =>
    porthole(['call', 'report', '--json', '--capture', 'c.jsonl', ...flags, ...commandOf(reporter())], options);
  expect(firstText(await report()).env.CLOUD_SECRET).toBeUndefined();
  const inherited = await report('--env-base', 'inherit');
  expect([firstText(inherited).env.CLOUD_SECRET, inherited.stderr]).toEqual([
    '[masked:CLOUD_SECRET]',
    'warning: inheriting gives this server 1 secret: CLOUD_SECRET\nwarning: leak: CLOUD_SECRET appeared in a result\n',
  ]);
  expect(firstText(await report('--env-base', 'inherit', '--reveal')).env.CLOUD_SECRET).toBe(SECRET);
  const capture = join(options.home, 'c.jsonl');
  expect(readFileSync(capture, 'utf8')).not.toContain(SECRET);
  expect(statSync(capture).mode & 0o777).toBe(0o600);
  expect((await porthole(['log', capture, '--filter', 'tool:report'])).stdout.trim().split('\n')).toHaveLength(3);
});

test('env shows every variable with its origin, and starts nothing', async () => {
  const home = scratchFolder();
  const server = nodeServer('-e', 'fs.writeFileSync("started", "")');
  const run = await porthole(
    [...words('env --json --env TERM=dumb --env PIN=123 --env DB_PASSWORD=abc --unset-env HOME'), ...commandOf(server)],
    { home, env: { CLOUD_SECRET: SECRET } },
  );
  const byName = Object.fromEntries(
    run.json().variables.map(({ name, value, origin, passed, secret }) => [name, [value, origin, passed, secret]]),
  );
  expect(byName).toMatchObject({
    CLOUD_SECRET: ['[masked:CLOUD_SECRET]', 'inherited', false, true],
    DB_PASSWORD: ['[masked:DB_PASSWORD]', 'set', true, true],
    TERM: ['dumb', 'overridden', true, false],
    HOME: [home, 'removed', false, false],
    PATH: [expect.any(String), 'default', true, false],
  });
  expect(statSync(join(home, 'started'), { throwIfNoEntry: false })).toBeUndefined();
});

test('HTTP flags reach the server', async () => {
  const server = await mockHttp({
    GET: (exchange) => exchange.status(500),
    'tools/list': (exchange) =>
      expect
        .poll(() => server.all('GET').length)
        .toBe(4)
        .then(() => exchange.reply({ tools: [] })),
  });
  const flags = words(
    '--transport streamable-http --protocol 2025-11-25 --reconnection-interval 1 --max-reconnection-attempts 3',
  );
  expect(
    (await porthole(['list', 'tools', '--url', server.endpoint, '--header', 'X-Team:  blue: dark ', ...flags])).status,
  ).toBe(0);
  expect(server.seen[0]).toMatchObject({ step: 'initialize', headers: { 'x-team': 'blue: dark' } });
  expect((await porthole(['call', 'act', '--url', (await mockSse()).endpoint, '--transport', 'sse'])).stdout).toBe(
    'over sse\n',
  );
});

test('--keep-session leaves a session that --session-id resumes without a handshake, until it has ended', async () => {
  const target = ['--url', await startSdkHttp(), '--protocol', '2025-11-25'];
  const [, id] = /--session-id (\S+)/.exec((await porthole(['list', 'tools', '--keep-session', ...target])).stderr);
  const home = scratchFolder();
  const resume = () =>
    porthole([...words(`call echo --arg text=again --capture c --session-id ${id}`), ...target], { home });
  expect(await resume()).toMatchObject({ status: 0, stdout: 'again\n' });
  expect(readFileSync(join(home, 'c'), 'utf8')).not.toContain('initialize');
  expect(await resume()).toMatchObject({ status: 3, stderr: expect.stringContaining('has expired') });
});

test('--server runs a saved server, with flags on top', async () => {
  const home = scratchFolder();
  writeFile(home, 'data/servers/one.json', JSON.stringify({ format: 1, name: 'saved one', ...reporter('kept') }));
  expect(
    firstText(await porthole(['call', 'report', '--json', '--server', 'saved one', '--env', 'A=1'], { home })),
  ).toMatchObject({ args: ['kept'], env: { A: '1' } });
  expect(await porthole(words('list tools --server other'), { home })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Saved: saved one.'),
  });
});

test.each([
  ['call fail --demo', 1, 'fail reported an error'],
  ['request no/such --demo', 1, '-32601'],
  ['call crash --demo', 1, 'exited with code 3'],
  ['call slow_count --arg stepMs=60000 --timeout 1500 --demo', 1, 'timed out'],
  ['list tools -- no-such-command', 3, 'was not found'],
  ['list tools -- node -e process.exit(7)', 3, 'exited with code 7'],
  ['frobnicate', 2, 'no command "frobnicate"'],
  ['list tools', 2, 'Name one server'],
  ['list tools --demo --url http://127.0.0.1/', 2, 'Name one server'],
  ['list things --demo', 2, 'list takes one of'],
  ['list tools node server.js', 2, 'goes after --'],
  ['list tools --bogus --demo', 2, '--bogus'],
  ['list tools --', 2, 'command: is required'],
  ['list tools --url ftp://127.0.0.1/', 2, 'endpoint (--url): must be an absolute http'],
  ['list tools --url http://127.0.0.1/ --cwd /', 2, '--cwd does not apply to an HTTP server'],
  ['list tools --url http://127.0.0.1/ --header :x', 2, 'a header needs a name'],
  ['list tools --url http://127.0.0.1/ --session-id a --transport sse', 2, 'knownSessionId (--session-id)'],
  ['list tools --demo --shutdown-timeout 1.5', 2, 'shutdownTimeout (--shutdown-timeout): must be whole milliseconds'],
  ['list tools --demo --cwd /no/such', 2, 'workingDirectory (--cwd)'],
  ['list tools --demo --protocol 1999', 2, 'protocolVersion (--protocol)'],
  ['call echo --args [1] --demo', 2, '--args must be a JSON object'],
  ['log absent.jsonl', 2, 'absent.jsonl cannot be read'],
  ['open --url nonsense', 2, 'endpoint'],
])('porthole %s exits with %i', async (line, status, complaint) => {
  expect(await porthole(words(line))).toMatchObject({ status, stderr: expect.stringContaining(complaint) });
});

test.each(['', 'open', 'list', 'call', 'request', 'env', 'log'])('porthole %s --help explains it', async (command) => {
  expect(await porthole([command, '--help'].filter(Boolean))).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`porthole ${command || 'list'} `),
  });
});

test('--capture never writes over a file that is not a capture', async () => {
  const home = scratchFolder();
  const notes = writeFile(home, 'notes.txt', 'precious');
  expect(await porthole(words('list tools --demo --capture notes.txt'), { home })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not a Porthole capture'),
  });
  expect(readFileSync(notes, 'utf8')).toBe('precious');
});

test('log prints rows or stored entries, and a filter keeps a request with its reply', async () => {
  const home = scratchFolder();
  await porthole(words('call fail --demo --capture c'), { home });
  const all = await porthole(words('log c --json'), { home });
  expect(all.stdout).toBe(readFileSync(join(home, 'c'), 'utf8').replace(/.*\n/, ''));
  const errors = await porthole(words('log c --json --filter is:error'), { home });
  expect(
    errors.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).kind),
  ).toEqual(['request', 'response']);
  expect((await porthole(words('log c --filter ALWAYS'), { home })).stdout).toMatch(
    /^ +[\d.]+ -> tools\/call +fail => This tool always fails\. \(error, [\d.]+ m?s\)\n$/,
  );
  expect((await porthole(words('log c --filter is:odd'), { home })).status).toBe(2);
});

test("a server's control characters do not reach the terminal", async () => {
  const run = await porthole(['call', 'complain', '--arg', 'text=\x1b[2Jwiped\x9b', ...commandOf(reporter())]);
  expect([run.stdout, run.stderr]).toEqual(['\\u001b[2Jwiped\\u009b\n', '[stderr] \\u001b[2Jwiped\\u009b\n']);
});

test('an interrupt ends the call and the server', async () => {
  const hanging = scripted(() => ({
    'tools/call': () => console.error(`pid ${process.pid}`, !setInterval(() => {}, 1000)),
  }));
  const { child, output, finished } = startPorthole(['call', 'act', '--shutdown-timeout', '50', ...commandOf(hanging)]);
  await expect.poll(() => output.stderr).toMatch(/pid \d+/);
  child.kill('SIGINT');
  expect((await finished).status).toBe(130);
  expect(isRunning(Number(/pid (\d+)/.exec(output.stderr)[1]))).toBe(false);
});

test('output that cannot be written is an error, unlike a reader that has left', async () => {
  const home = scratchFolder();
  const full = openSync('/dev/full', 'w');
  const { status, stderr } = spawnSync(process.execPath, [cliScript, 'env', '--demo'], {
    env: scratchEnvironment(home),
    stdio: ['ignore', full, 'pipe'],
    encoding: 'utf8',
  });
  closeSync(full);
  expect([status, stderr]).toEqual([2, expect.stringContaining('no space left')]);
  const { child, finished } = startPorthole(['env', '--demo']);
  child.stdout.destroy();
  expect((await finished).status).toBe(0);
});

test('a mistyped tool or prompt is still sent, and its failure suggests the listed name', async () => {
  const answersWithError = scripted(({ reply, text }) => ({
    'tools/list': ({ id }) => reply(id, { tools: [{ name: 'get_note', inputSchema: { type: 'object' } }] }),
    'tools/call': ({ id }) => reply(id, { ...text('Unknown tool'), isError: true }),
  }));
  const runs = await Promise.all([
    porthole(['call', 'getnote', ...commandOf(answersWithError)]),
    porthole(['call', 'get_note', ...commandOf(answersWithError)]),
    porthole(words('call findorders --demo')),
    porthole(words('prompt summarise_orders --demo')),
  ]);
  expect(runs.map(({ status, stderr }) => [status, /Did you mean (\w+)\?/.exec(stderr)?.[1]])).toEqual([
    [1, 'get_note'],
    [1, undefined],
    [1, 'find_orders'],
    [1, 'summarize_orders'],
  ]);
});
