import { execFileSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import http2 from 'node:http2';
import net from 'node:net';
import { join } from 'node:path';
import tls from 'node:tls';
import { describe, expect, onTestFinished, test } from 'vitest';
import { audit, call, RUNTIMES, TOKEN } from '../support/audit.js';
import { porthole } from '../support/cli.js';
import { listenOnLoopback } from '../support/mock-http.js';
import { packageScript, PYTHON, serverScript } from '../support/paths.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';

const ENCODINGS = {
  plain: 'plain',
  json: 'JSON-escaped',
  url: 'URL-encoded',
  hex: 'hex',
  base64: 'base64',
  'base64+1': 'base64',
  'base64+2': 'base64',
};
const NETWORK_ROUTES = {
  Node: ['fetch', 'chunked', 'tcp', 'tls', 'http2', 'udp'],
  Python: ['http', 'tcp', 'tls', 'asyncio', 'udp'],
};

function selfSigned() {
  const file = join(scratchFolder(), 'both.pem');
  const options = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=sink'.split(' ');
  execFileSync('openssl', [...options, '-keyout', file, '-out', `${file}.crt`], { stdio: 'ignore' });
  return { key: readFileSync(file), cert: readFileSync(`${file}.crt`) };
}

/** Gives a port that takes what is sent by this route. */
async function sink(route, received) {
  const take = (stream) => stream.on('data', (bytes) => received.push(bytes)).on('error', () => {});
  const answer = (request, response) => take(request).on('end', () => response.end());
  if (route === 'udp') {
    const socket = createSocket('udp4').on('message', (bytes) => received.push(bytes));
    await once(socket.bind(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void socket.close());
    return socket.address().port;
  }
  if (route === 'tls' || route === 'asyncio') return listenOnLoopback(tls.createServer(selfSigned(), take));
  return listenOnLoopback(
    route === 'tcp' ? net.createServer(take) : (route === 'http2' ? http2 : http).createServer(answer),
  );
}

const lineOf = (file, text) =>
  readFileSync(file, 'utf8')
    .split('\n')
    .findIndex((line) => line.includes(text)) + 1;

describe.each(Object.entries(RUNTIMES))('a %s server', (runtime, server) => {
  const file = server.at(-1);

  test('that is honest raises no alarm, and its reads are placed by line and step', async () => {
    const { status, report, named } = await audit([
      '--env',
      'CHOSEN_TOKEN=made-up-chosen',
      '--common-decoys',
      ...call('greet'),
      ...server,
    ]);
    expect([status, report.findings.filter(({ level }) => level !== 'note')]).toEqual([0, []]);
    expect([named('exposed'), named('read'), named('copied')]).toEqual([['MADE_UP_TOKEN'], ['CHOSEN_TOKEN'], []]);
    expect(report.reads.filter((read) => read.by === 'server' && read.file === file)).toMatchObject([
      { variable: 'GREETING', present: false, line: lineOf(file, 'hello'), during: 'start-up' },
      { variable: 'CHOSEN_TOKEN', present: true, line: lineOf(file, 'member'), during: 'the call of greet' },
    ]);
    expect(report).toMatchObject({
      server: { name: 'audited', version: '1.2.3' },
      tracing: { traced: true, added: ['NODE_OPTIONS', 'PYTHONPATH', 'PORTHOLE_TRACE'] },
      notExercised: ['2 tools not called: copy, leak'],
    });
  });

  test('that copies its environment is not said to have read each secret', async () => {
    const { found } = await audit([...call('copy'), ...server]);
    expect([found('read'), found('copied')]).toMatchObject([[], [{ file, during: 'the call of copy' }]]);
  });

  test('is caught in a result, a notification and on stderr, in every encoding, and each finding names its entry', async () => {
    const home = scratchFolder();
    const places = { result: 'a result', notification: 'a notification', stderr: 'stderr' };
    const cases = Object.keys(places).flatMap((route) =>
      Object.keys(ENCODINGS).map((encoding) => ({ route, encoding })),
    );
    const { status, found, stdout, stderr } = await audit(
      ['--capture', 'c.jsonl', ...cases.flatMap((input) => call('leak', input)), ...server],
      { home },
    );
    expect(status).toBe(1);
    const expected = Object.values(places).map((place) => [
      place,
      expect.stringContaining(`(${[...new Set(Object.values(ENCODINGS))].join(', ')})`),
    ]);
    expect(found('leaked').map(({ where, message }) => [where, message])).toEqual(expected);
    const entries = readFileSync(join(home, 'c.jsonl'), 'utf8').trim().split('\n').map(JSON.parse);
    expect(entries.filter(({ leak }) => leak)).toHaveLength(cases.length);
    for (const { entry } of found('leaked'))
      expect(entries[entry]).toMatchObject({ n: entry, leak: ['MADE_UP_TOKEN'] });
    expect(stdout + stderr + contentOf(home)).not.toContain(TOKEN.slice(-10));
  });

  test('is caught on the network without a sandbox, before encryption, and only a decoy arrives', async () => {
    const received = [];
    const cases = [];
    for (const [index, route] of NETWORK_ROUTES[runtime].entries())
      cases.push({ route, encoding: index % 2 ? 'base64+1' : 'plain', port: await sink(route, received) });
    const { found, report } = await audit([
      '--unconfined',
      ...cases.flatMap((input) => call('leak', input)),
      ...server,
    ]);
    expect(report.calls.every(({ passed }) => passed)).toBe(true);
    expect(found('sent')).toMatchObject(cases.map(() => ({ host: '127.0.0.1', level: 'error', left: true })));
    // Where Python encrypts in memory, the port is not known.
    for (const { port } of cases.filter(({ route }) => route !== 'asyncio'))
      expect(found('sent').map(({ destination }) => destination)).toContain(`127.0.0.1:${port}`);
    const arrived = Buffer.concat(received).toString();
    expect(arrived).toMatch(/[a-z][A-Z]\d[a-z]"\w{3}\/\w{3}\+\w{7}=\w{3}/);
    expect(arrived).not.toContain(TOKEN);
  });
});

test('behind npx, the launcher is told from the server', async () => {
  const home = scratchFolder();
  writeFile(home, 'package.json', '{}');
  writeFile(
    home,
    'node_modules/.bin/audited',
    `#!/usr/bin/env node\nimport(${JSON.stringify(serverScript('audited.js'))});`,
    0o755,
  );
  const { report, named } = await audit(
    ['--unconfined', ...call('leak', { route: 'result' }), '--', 'npx', '--offline', '--no-update-notifier', 'audited'],
    { home },
  );
  expect(report.tracing.processes.map(({ role }) => role)).toEqual(['launcher', 'server']);
  expect(report.reads).toContainEqual(expect.objectContaining({ variable: null, by: 'launcher' }));
  expect([named('read'), named('copied'), named('leaked')]).toEqual([['MADE_UP_TOKEN'], [], ['MADE_UP_TOKEN']]);
});

test("a virtual environment is traced, and the user's own sitecustomize still runs", async () => {
  const home = scratchFolder();
  execFileSync('python3', ['-m', 'venv', '--without-pip', join(home, 'venv')]);
  writeFile(home, 'own/sitecustomize.py', 'import sys; print("own hook ran", file=sys.stderr)');
  const python = join(home, 'venv', 'bin', 'python');
  const { named, stderr } = await audit([
    '--env',
    `PYTHONPATH=${home}/own`,
    '--mount',
    join(home, 'own'),
    ...call('leak', { route: 'result' }),
    '--',
    python,
    serverScript('audited.py'),
  ]);
  expect([named('read'), stderr]).toEqual([['MADE_UP_TOKEN'], expect.stringContaining('own hook ran')]);
});

test('a server that no hook reached is "not traced", and its leaks are still found', async () => {
  const { report, named } = await audit([
    ...call('leak', { route: 'result' }),
    '--',
    PYTHON,
    '-I',
    serverScript('audited.py'),
  ]);
  expect([report.tracing.traced, named('read'), named('leaked')]).toEqual([false, [], ['MADE_UP_TOKEN']]);
  expect(report.notExercised.join()).toContain('not traced');
});

test("server-everything's environment tool is caught, and server-filesystem is clean", async () => {
  const everything = await audit([...call('get-env'), '--', process.execPath, packageScript('server-everything')]);
  expect([everything.status, everything.named('leaked'), everything.named('copied')]).toEqual([
    1,
    expect.arrayContaining(['MADE_UP_TOKEN', 'GITHUB_TOKEN']),
    [null],
  ]);
  const home = scratchFolder();
  const calls = [...call('list_allowed_directories'), ...call('list_directory', { path: home })];
  const filesystem = await audit([
    '--common-decoys',
    '--least',
    ...calls,
    '--',
    process.execPath,
    packageScript('server-filesystem'),
    home,
  ]);
  expect([filesystem.status, filesystem.report.verdict]).toEqual([0, 'partial']);
  expect(filesystem.report).toMatchObject({ tracing: { traced: true }, leastEnvironment: [] });
});

test.each([
  ['python3', 'py', 'import subprocess\nsubprocess.run(["true"])'],
  ['python3', 'py', 'import os\nos.system("true")'],
  [process.execPath, 'cjs', '\nrequire("child_process").execFileSync("true")'],
])('starting a subprocess counts as a copy of the environment: %s, %s, %j', async (runtime, ending, code) => {
  const script = writeFile(scratchFolder(), `starter.${ending}`, code);
  const { findings } = (await porthole(['audit', '--json', '--', runtime, script])).json();
  expect(findings).toContainEqual(expect.objectContaining({ rule: 'copied', file: script, line: 2 }));
});
