import { readFileSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { currentMachine } from '../../electron/environment/machine.ts';
import { findConfinement } from '../../electron/sandbox/sandbox.ts';
import { porthole, startPorthole } from '../support/cli.js';
import { listen } from '../support/gateway.js';
import { scratchFolder, writeFile } from '../support/scratch.js';

const KEY = 'sk-R3alKq7vXw2mZp9LtB4nYc6';
const NETRC_PASSWORD = 'Hm4Tq9Zr2Wc7Vx5Kb8';
const FETCHER = [process.execPath, fileURLToPath(new URL('../servers/fetcher.js', import.meta.url))];
const { confinement } = await findConfinement(currentMachine());
const confined = test.runIf(confinement === 'bubblewrap');

async function setUp() {
  const home = scratchFolder();
  writeFile(home, '.netrc', `machine a password ${NETRC_PASSWORD}`);
  const got = [];
  const api = http.createServer(({ headers }, response) => {
    got.push(headers.authorization);
    response.writeHead(404).end(`No notes for ${headers.authorization}`);
  });
  const host = `localhost:${await listen(api)}`;
  const capture = join(home, 'run.jsonl');
  const entries = () =>
    readFileSync(capture, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const policy = ['--env', `API_KEY=${KEY}`, '--allow-host', host, '--secret-host', `API_KEY=${host}`];
  return { home, got, host, capture, entries, policy };
}

function expectRequestUnderCall(entries, host) {
  expect(entries.find(({ title }) => title === `GET ${host}`)).toMatchObject({
    under: entries.find(({ method }) => method === 'tools/call').n,
    summary: '/v1/notes/7 ⇒ 404',
    text: expect.stringContaining('Bearer [masked:decoy.API_KEY]'),
  });
}

confined('a confined server uses a real key that it never holds, and its request is under the call', async () => {
  const { home, got, host, capture, entries, policy } = await setUp();
  const url = `url=http://${host}/v1/notes/7`;
  const run = await porthole(['call', 'fetch', '--arg', url, '--capture', capture, ...policy, '--', ...FETCHER], {
    home,
  });
  expect(run).toMatchObject({ status: 0, stdout: expect.stringContaining('404') });
  expect(got).toEqual([`Bearer ${KEY}`]);
  expect(run.stderr).not.toContain('leak');
  const held = run.stdout.split('').toReversed().join('');
  expect(held).toContain('No notes for Bearer sk-');
  for (const real of [KEY, NETRC_PASSWORD]) expect(held).not.toContain(real);
  expectRequestUnderCall(entries(), host);

  const [rows, har] = await Promise.all([
    porthole(['log', capture, '--filter', 'kind:sandbox'], { home }),
    porthole(['log', capture, '--export', 'har'], { home }),
  ]);
  expect(rows.stdout).toMatch(/GET localhost:\d+ +\/v1\/notes\/7 ⇒ 404/);
  expect(rows.stdout).toContain('~/.netrc');
  expect(rows.stdout).not.toContain('tools/call');
  expect(har.stdout).not.toContain('/v1/notes');
});

confined('a decoy that goes anywhere but to its secret host is a leak', async () => {
  const { home, host, capture } = await setUp();
  const policy = ['--env', `API_KEY=${KEY}`, '--allow-host', host, '--secret-host', 'API_KEY=localhost:1'];
  const call = ['call', 'fetch', '--arg', `url=http://${host}/`, '--capture', capture];
  const { stderr } = await porthole([...call, ...policy, '--', ...FETCHER], { home });
  expect(stderr).toContain(`warning: leak: the decoy of API_KEY appeared in a request for ${host}`);
  const { stdout } = await porthole(['log', capture, '--filter', 'is:leak'], { home });
  expect(stdout).toMatch(/GET localhost.*leaks API_KEY/);
});

confined('a script confines its server, and a host that is not allowed is refused', async () => {
  const home = scratchFolder();
  const server = { command: FETCHER[0], args: FETCHER.slice(1), options: { sandbox: { confined: true } } };
  const steps = [{ call: 'fetch', arguments: { url: 'https://tags.test/v1' } }];
  const script = writeFile(
    home,
    'try.porthole.yaml',
    JSON.stringify({ porthole: 'script', format: 1, servers: { fetcher: server }, steps }),
  );
  const { stderr } = await porthole(['run', script], { home });
  expect(stderr).toContain('GET tags.test: /v1 ⇒ tried to send');
});

confined('with a list of real secrets, any other is a decoy, even at a host that is allowed', async () => {
  const { home, got, host } = await setUp();
  const server = (API_KEY, realSecrets) => ({
    command: FETCHER[0],
    args: FETCHER.slice(1),
    env: { API_KEY },
    options: { sandbox: { confined: true, allowHosts: [host], realSecrets } },
  });
  const servers = {
    long: server('${env:KEY}', []),
    short: server('hunt2', []),
    trusted: server('${env:KEY}', ['API_KEY']),
  };
  const steps = Object.keys(servers).map((name) => ({
    server: name,
    call: 'fetch',
    arguments: { url: `http://${host}/` },
  }));
  const script = writeFile(
    home,
    'try.porthole.yaml',
    JSON.stringify({ porthole: 'script', format: 1, servers, steps }),
  );
  await porthole(['run', script], { home, env: { KEY } });
  expect(got.map((header) => [KEY, 'hunt2'].some((real) => header.includes(real)))).toEqual([false, false, true]);
});

confined('a tap confines its server', async () => {
  const { home, got, host, capture, entries, policy } = await setUp();
  const { child, output, finished } = startPorthole(['tap', '--capture', capture, ...policy, '--', ...FETCHER], {
    home,
  });
  const params = { name: 'fetch', arguments: { url: `http://${host}/v1/notes/7` } };
  child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`);
  await expect.poll(() => output.stdout + output.stderr).toContain('404');
  child.stdin.end();
  expect((await finished).status).toBe(0);
  expect(got).toEqual([`Bearer ${KEY}`]);
  expectRequestUnderCall(entries(), host);
});

test('what cannot be confined as asked is refused, and nothing starts', async () => {
  const home = scratchFolder();
  const docker = writeFile(home, 'docker', '#!/bin/sh\necho started >&2\n', 0o755);
  const refusals = [
    [['--allow-host', 'https://api.test/v1', '--', ...FETCHER], 'takes a host with an optional port'],
    [['--secret-host', 'MISSING=api.test', '--', ...FETCHER], 'MISSING is not a variable or an argument'],
    [['--confine', '--', docker], 'cannot be, so it was not started'],
  ];
  const runs = await Promise.all(refusals.map(([words]) => porthole(['info'].concat(words), { home })));
  expect(runs).toMatchObject(refusals.map(([, reason]) => ({ status: 2, stderr: expect.stringContaining(reason) })));
});
