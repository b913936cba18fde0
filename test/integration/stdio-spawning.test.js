import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { launchEnvironment } from '../../electron/environment/launch-environment.ts';
import { Peer } from '../../electron/protocol/peer.ts';
import { StdioTransport } from '../../electron/transports/stdio/stdio-transport.ts';
import { skippableClock } from '../support/clock.js';
import {
  beginConnecting,
  connectTo,
  failToConnect,
  failureOf,
  memoryTimeline,
  scratchMachine,
} from '../support/engine.js';
import { serverScript } from '../support/paths.js';
import { isRunning, scratchFolder, writeFile } from '../support/scratch.js';
import { nodeServer, reporter, scripted } from '../support/servers.js';

const report = async (settings, machine) => JSON.parse(await (await connectTo(settings, machine)).call('report'));

test('every argument arrives unchanged', async () => {
  const args = [
    'my dir/a.json',
    '{"k":"a b"}',
    '',
    'C:\\Users\\me\\app.jar',
    '\t',
    `'"`,
    '& | < > ^',
    'end\\',
    '--flag',
    '-',
    '$(id)',
    '`id`',
    '*',
    'http://h/?a=1&b=%20',
    'two\nlines',
    'é读🎉',
  ];
  expect((await report(reporter(...args))).args).toEqual(args);
});

test("workingDirectory is the child's folder and the start of a relative command; the default is the app's", async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'bin'));
  symlinkSync(process.execPath, join(folder, 'bin', 'runner'));
  expect((await report({ ...reporter(), command: './bin/runner', workingDirectory: folder })).cwd).toBe(folder);
  const machine = scratchMachine();
  expect((await report(reporter(), machine)).cwd).toBe(machine.cwd);
});

test('a missing working directory is named as that, and nothing starts', async () => {
  const { failure, events } = await failToConnect({ ...reporter(), workingDirectory: '/no/such/folder' });
  expect(failure.message).toBe(
    `workingDirectory: ${resolve(scratchFolder(), '/no/such/folder')} is not an existing folder`,
  );
  expect(events('process started')).toEqual([]);
});

test('a file in the way of the working directory is named too', async () => {
  const file = writeFile(scratchFolder(), 'file', '');
  expect((await failToConnect({ ...reporter(), workingDirectory: join(file, 'below') })).failure.message).toMatch(
    /^workingDirectory: /,
  );
});

test('name labels the log, and defaults to the command', async () => {
  expect((await connectTo({ ...scripted(), name: 'orders' })).events('process started')[0]).toMatch(
    /\n\(pid \d+, .*, named orders\)$/,
  );
  expect(new StdioTransport({ command: '/opt/my  server.v2.exe' }, memoryTimeline().timeline).name).toBe(
    'stdio-my-server-v2-exe',
  );
});

test("a bare command is searched on the child's PATH, or the app's when the child has none", async () => {
  const folder = scratchFolder();
  symlinkSync(process.execPath, join(folder, 'only-here'));
  const own = await connectTo({
    ...scripted(),
    command: 'only-here',
    environment: { variables: [{ name: 'PATH', value: folder }] },
  });
  expect(own.events('process started')[0]).toContain(join(folder, 'only-here'));
  const borrowed = await report(
    { ...reporter(), command: 'only-here', environment: { base: 'empty' } },
    scratchMachine({ PATH: folder }),
  );
  expect(borrowed.env).toEqual({});
});

test("started from the desktop, a command is found on the login shell's PATH", async () => {
  const home = scratchFolder();
  const bin = join(home, 'nvm', 'bin');
  writeFile(bin, 'npx', `#!/usr/bin/env node\nimport(${JSON.stringify(serverScript('reporter.js'))});`, 0o755);
  symlinkSync(process.execPath, join(bin, 'node'));
  writeFile(home, '.bash_profile', `echo a greeting\nexport PATH=${bin}:/usr/bin:/bin\n`);
  const desktop = {
    platform: 'darwin',
    cwd: home,
    variables: { HOME: home, SHELL: '/bin/bash', PATH: '/usr/bin:/bin', CHROME_DESKTOP: 'porthole.desktop' },
  };
  const { variables, source } = await launchEnvironment(desktop);
  expect(source).toBe('your login shell (/bin/bash)');
  expect(variables.CHROME_DESKTOP).toBeUndefined();

  const client = await connectTo(
    { transport: 'stdio', command: 'npx' },
    { ...desktop, platform: process.platform, variables },
  );
  expect(client.events('process started')[0]).toContain(join(bin, 'npx'));
  expect(JSON.parse(await client.call('report')).env.PATH.split(':')[0]).toBe(bin);
});

test('from a terminal, on Windows, or with a broken shell, the launch environment stands', async () => {
  const machine = (platform, variables) => ({
    platform,
    cwd: '/',
    variables: { SHELL: '/no/such/shell', ...variables },
  });
  expect((await launchEnvironment(machine('linux', { TERM: 'xterm' }))).source).toContain('started in');
  expect((await launchEnvironment(machine('win32'))).source).toContain('started in');
  expect(await launchEnvironment(machine('linux'))).toEqual({
    variables: { SHELL: '/no/such/shell' },
    source: 'the desktop launcher, because /no/such/shell did not answer',
  });
});

test('an absent command is named with the folders searched, and a command line is not split', async () => {
  const { failure } = await failToConnect(
    { transport: 'stdio', command: 'no-such-tool --flag' },
    scratchMachine({ PATH: `/first${delimiter}/second` }),
  );
  expect(failure.message).toContain('"no-such-tool --flag" was not found');
  expect(failure.details).toMatchObject({
    evidence: 'Folders searched:\n/first\n/second',
    hint: expect.stringContaining('one executable'),
  });
});

test('a file that is not executable, or whose interpreter is missing, says so', async () => {
  const folder = scratchFolder();
  const attempt = async (content, mode) =>
    (await failToConnect({ transport: 'stdio', command: writeFile(folder, `s${mode}`, content, mode) })).failure;
  expect((await attempt('#!/bin/sh\n', 0o644)).message).toContain('is not executable');
  expect((await attempt('#!/bin/sh\r\n', 0o755)).details.hint).toContain('CRLF');
});

const withStubbornChild = ({ load, reply }, detached) => {
  const source = 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000); console.log("ready")';
  const child = load('node:child_process').spawn(process.execPath, ['-e', source], {
    stdio: ['ignore', 'pipe', 'ignore'],
    detached,
  });
  const ready = new Promise((resolve) => child.stdout.once('data', resolve));
  process.stdin.on('end', () => process.exit(0));
  return { pids: ({ id }) => ready.then(() => reply(id, { pids: [process.pid, child.pid] })) };
};

test.each([
  ['in its group', false],
  ['in a session of its own', true],
])('a grandchild that ignores end of input and SIGTERM, %s, is gone after a disconnect', async (_, detached) => {
  const client = await connectTo(scripted(withStubbornChild, detached));
  const { pids } = await client.request('pids');
  expect(pids.map(isRunning)).toEqual([true, true]);
  await client.connection.disconnect();
  await expect.poll(() => pids.map(isRunning)).toEqual([false, false]);
  expect(client.events('process tree ended')).toEqual([
    'The server left processes behind. Sent SIGTERM, then SIGKILL.',
  ]);
});

const slowToLeave = ({ load }, { file, delay }) => {
  const note = (what) => load('node:fs').appendFileSync(file, `${what}\n`);
  setInterval(() => {}, 1000);
  process.on('SIGTERM', () => process.exit(note('SIGTERM')));
  process.stdin.on('end', () => {
    note('end of input');
    setTimeout(() => process.exit(note('cleaned up')), delay);
  });
};

test('a server that cleans up on end of input gets no signal, and closing is no error', async () => {
  const file = join(scratchFolder(), 'notes');
  const client = await connectTo({ ...scripted(slowToLeave, { file, delay: 300 }), shutdownTimeout: 30_000 });
  await client.connection.disconnect();
  expect(readFileSync(file, 'utf8')).toBe('end of input\ncleaned up\n');
  expect(client.events('process exited')[0]).toMatch(/^pid \d+ exited with code 0$/);
  expect(client.troubles()).toEqual([]);
});

test('shutdownTimeout is how long the server gets before SIGTERM', async () => {
  const file = join(scratchFolder(), 'notes');
  const client = await connectTo({ ...scripted(slowToLeave, { file, delay: 3000 }), shutdownTimeout: 500 });
  await client.connection.disconnect();
  expect(readFileSync(file, 'utf8')).toContain('SIGTERM');
  expect(readFileSync(file, 'utf8')).not.toContain('cleaned up');
});

test('a second disconnect stops waiting', async () => {
  const file = join(scratchFolder(), 'notes');
  const { connection } = await connectTo({ ...scripted(slowToLeave, { file, delay: 1e6 }), shutdownTimeout: 1e6 });
  const { pid } = connection.transport;
  void connection.disconnect();
  await expect.poll(() => existsSync(file)).toBe(true);
  await connection.disconnect();
  expect(isRunning(pid)).toBe(false);
});

const slowStarter = async ({ sleep, load }, readyFile) => {
  process.stderr.write('downloading 10%\rdownloading 90%\r');
  while (!load('node:fs').existsSync(readyFile)) await sleep(20);
};

test('a slow starter connects, long after the probe and the request limit, with its stderr shown meanwhile', async () => {
  const [folder, skip] = [scratchFolder(), skippableClock()];
  const client = beginConnecting({ ...scripted(slowStarter, join(folder, 'ready')), requestTimeout: 1000 });
  await expect.poll(() => client.texts('stderr')).toEqual(['downloading 10%', 'downloading 90%']);
  for (const requests of [1, 2]) {
    await expect.poll(() => client.texts('request').length).toBeGreaterThanOrEqual(requests);
    skip(5000);
  }
  expect(client.connection.status).toBe('connecting');
  writeFile(folder, 'ready', '');
  await client.connecting;
  expect(client.connection.status).toBe('connected');
});

test('startupTimeout ends a start that takes too long, and so does Cancel', async () => {
  const { failure, connection } = await failToConnect({ ...scripted(slowStarter, 'never'), startupTimeout: 300 });
  expect(failure.message).toBe('The server was not ready within the startupTimeout of 300 ms.');
  expect(isRunning(connection.transport.pid)).toBe(false);

  const client = beginConnecting(scripted(slowStarter, 'never'));
  await expect.poll(() => client.texts('stderr').length).toBe(2);
  await client.connection.disconnect();
  expect([client.connection.status, client.connection.failure]).toEqual(['disconnected', undefined]);
  expect(isRunning(client.connection.transport.pid)).toBe(false);
});

test('an exit before the handshake gives the code and the last ten stderr lines', async () => {
  const { failure } = await failToConnect(
    nodeServer(
      '-e',
      'for (let n = 1; n < 12; n++) console.error(n); process.stderr.write("missing API key"); process.exit(3)',
    ),
  );
  expect(failure.message).toMatch(/^The server \(pid \d+\) exited with code 3\.$/);
  expect(failure.details.evidence).toBe('3\n4\n5\n6\n7\n8\n9\n10\n11\nmissing API key');
});

test('an exit during a call fails the call, and the server can be started again', async () => {
  const client = await connectTo(
    scripted(() => ({ 'tools/call': () => process.stderr.write('missing API key\n', () => process.exit(3)) })),
  );
  expect(await failureOf(client.call())).toMatchObject({
    code: 'exited',
    message: expect.stringContaining('code 3'),
    details: { evidence: 'missing API key' },
  });
  await expect.poll(() => client.connection.status).toBe('failed');
  await client.connection.connect(client.plan);
  expect(client.connection.status).toBe('connected');
});

test('a server that closes its stdout and stays is shut down', async () => {
  const closesOutput = ({ load }) => ({
    'tools/call': () => load('node:fs').closeSync(1) ?? setInterval(() => {}, 1000),
  });
  const client = await connectTo({ ...scripted(closesOutput), shutdownTimeout: 50 });
  expect((await failureOf(client.call())).message).toContain('closed its stdout and was ended by SIGTERM');
});

test('standardErrorLines gets each line without its ending, and may throw', async () => {
  const lines = [];
  const log = memoryTimeline();
  const standardErrorLines = (line) => {
    lines.push(line);
    throw new Error('a faulty callback');
  };
  const transport = new StdioTransport(
    { command: process.execPath, arguments: ['-e', 'process.stderr.write("é读🎉\\r\\n\\nlast")'], standardErrorLines },
    log.timeline,
    scratchMachine(),
  );
  const peer = new Peer(transport, log.timeline);
  await transport.start(peer);
  await peer.whenClosed;
  expect(lines).toEqual(['é读🎉', '', 'last']);
  expect(log.events('stderr callback failed')).toEqual(['a faulty callback']);
  expect((await failureOf(peer.notify('too/late'))).code).toBe('closed');
  expect(log.events('not sent')[0]).toContain('too/late');
});
