import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stageDecoys } from '../../electron/audit/decoys.ts';
import { planLaunch } from '../../electron/connections/launch-plan.ts';
import { previewPlan } from '../../electron/connections/preview.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { newProfile } from '../../electron/storage/profile-store.ts';
import { liftSecrets } from '../../electron/storage/profile-texts.ts';
import { reachesServer } from '../../shared/environment.ts';
import { Failure } from '../../shared/failure.ts';
import { porthole } from '../support/cli.js';
import { planOf } from '../support/engine.js';
import { writeConfig } from '../support/configs.js';
import { scratchFolder, writeFile } from '../support/scratch.js';

const IN_FILE = 'made-up-file-key-7Hq2Lx9Vb4';
const TOKEN = 'made-up-token-3Zr8Kd1Wm6';

function planFor(line, { variables = {}, base = 'inherit', platform = 'linux', file = '', name } = {}) {
  const cwd = scratchFolder();
  writeFile(cwd, 'F', file);
  const [command, ...args] = line.split(' ');
  const profile = newProfile({ name, transport: 'stdio', command, arguments: args, environment: { base } });
  return planLaunch(profile, { platform, cwd, variables }, () => undefined);
}

const variables = { A: 'a', AB: 'ab', B: 'b', https_proxy: 'p' };
const previewOf = (line, more) => previewPlan(planFor(line, { variables, ...more }), new Masker([]), '');

test.each([
  ['docker run -i --rm image -e A', {}],
  ['docker run -e A -e B=1 --env C=x=y --env=D= -e UNSET image', { A: 'a', B: '1', C: 'x=y', D: '' }],
  ['docker run -ie A -iteB=2 -e=C=3 -v -e image', { A: 'a', B: '2', C: '3' }],
  ['/bin/docker -D --context run -H x container run --name -e --init -e A image', { A: 'a' }],
  ['cmd /c docker.exe run -e A image', { A: 'a' }],
  ['docker run -e Q=1 --env-file F image', { Q: '1', R: '"x" # y ', B: 'b' }],
  ['docker run -e A* image', {}],
  ['podman run -e A* image', { A: 'a', AB: 'ab', https_proxy: 'p' }],
  ['podman run --http-proxy=false --env-host=false image', {}],
  ['podman --remote run image', {}],
  ['podman run --env-host -e B=1 image', { ...variables, B: '1' }],
  ['docker exec -e A image', variables],
])('what reaches the server of %s', async (line, expected) => {
  const preview = await previewOf(line, { file: '\ufeff# note\r\n  Q=0\r\n\r\nR="x" # y \r\nB\r\nUNSET' });
  expect(Object.fromEntries(preview.variables.filter(reachesServer).map(({ name, value }) => [name, value]))).toEqual(
    expected,
  );
});

test.each([
  ['F', 'A=1\nexport B=2', '--env-file F line 2 is neither NAME=VALUE nor NAME, so docker refuses the file.'],
  ['F', Buffer.from('\ufeffA=1', 'utf16le'), '--env-file F is UTF-16, which docker does not read; save it as UTF-8.'],
  ['G', '', '--env-file G does not exist.'],
])('a file that docker refuses is named: %s %j', async (name, file, problem) => {
  expect((await previewOf(`docker run --env-file ${name} image`, { file })).container.problems).toEqual([problem]);
});

test.each(['-e SHOP_TOKEN=', '--env=SHOP_TOKEN=', '-eSHOP_TOKEN=', '-ie=SHOP_TOKEN='])(
  'a secret after %s is not saved as text',
  (option) => {
    const { profile } = planFor(`docker run ${option}${TOKEN} image`);
    expect([...liftSecrets(profile).added.values()]).toEqual([TOKEN]);
  },
);

test('an audit does not hand a container the real secrets of its file', () => {
  const stage = (file) =>
    stageDecoys(planFor('docker run --env-file F image', { file }), [], { decoys: [], calls: [] }, new Masker([]));
  expect(() => stage(`FILE_KEY=${IN_FILE}`)).toThrow('FILE_KEY in --env-file F cannot be swapped for a decoy');
  expect(stage('REGION=eu\nSHOP_TOKEN').arguments).toContain('F');
});

const had = {
  DOCKER_HOST: 'unix:///made/up.sock',
  https_proxy: 'http://proxy.example',
  SSL_CERT_FILE: '/ca.pem',
  JAVA_HOME: '/jdk',
  SHOP_API_KEY: TOKEN,
  BANK_API_KEY: IN_FILE,
};

test.each([
  ['docker run x', 'Cannot connect to the Docker daemon at unix:///var/run/docker.sock.', 'DOCKER_HOST'],
  ['npx x', 'npm error code ENOTFOUND', 'https_proxy'],
  ['uvx x', 'invalid peer certificate: UnknownIssuer', 'SSL_CERT_FILE'],
  ['x', 'Unable to locate a Java Runtime.', 'JAVA_HOME'],
  ['npx @shop/mcp-server', 'Error: missing API key', 'SHOP_API_KEY'],
  ['docker run -e SHOP_API_KEY x', 'failed', 'SHOP_API_KEY'],
  ['node /home/bank/weather.js', 'Error: missing API key', undefined],
  ['npx shop-mcp', 'SyntaxError: Unexpected token', undefined],
  ['x', 'cannot open display', undefined],
])('when %s says "%s", the guess is %s', (line, evidence, name) => {
  const { details } = planFor(line, { variables: had, base: 'defaults' }).explain(
    new Failure('exited', 'It ended.', { evidence }),
  );
  expect(details.withheld).toBe(name);
  expect(details.hint?.startsWith('A guess: ')).toBe(name && true);
});

test('the commands tell the container from its client, and mask its file', async () => {
  const home = scratchFolder();
  writeFile(home, 'shop.env', `FILE_KEY="${IN_FILE}"\nREGION=eu\n`);
  const script = `#!/bin/sh\necho "SHOP_TOKEN is missing; I have ${IN_FILE}" >&2\nexit 1\n`;
  const command = writeFile(home, 'docker', script, 0o755);
  const args = ['run', '-i', '--env-file', 'shop.env', '-e', 'ASKED_TOKEN', '-e', 'ABSENT', 'shop:1'];
  const config = writeConfig(home, '.mcp.json', { shop: { command, args, env: { SHOP_TOKEN: '${MY_TOKEN}' } } });
  const options = { home, env: { MY_TOKEN: TOKEN, ASKED_TOKEN: `${TOKEN}a`, OTHER_TOKEN: `${TOKEN}b` } };
  const entry = ['--config', config, '--server', 'shop'];
  const runs = await Promise.all([
    porthole(['env', ...entry], options),
    porthole(['list', 'tools', ...entry], options),
    porthole(['audit', '--config', config, '--json'], options),
    porthole(['tap', '--capture', 'tap.jsonl', '--', command, ...args], options),
  ]);
  const [env, list, audit] = runs;
  expect(env.stdout).toMatch(
    /Enters the container: 2\n +FILE_KEY +--env-file shop.env .*\n +REGION .*eu\n\nStops at the docker client[^]*SHOP_TOKEN[^]*Withheld/,
  );
  expect(env.stderr).toContain('-e ASKED_TOKEN hands on nothing');
  expect(env.stderr.match(/-e .* is not set/g)).toEqual(['-e ABSENT hands on nothing, since ABSENT is not set']);
  expect(list.stderr).toContain('It names SHOP_TOKEN, which stops at the docker client.');
  expect(audit.json().servers[0]).toMatchObject({
    inherits: [],
    given: ['FILE_KEY', 'ASKED_TOKEN'],
    container: { engine: 'docker', enters: ['FILE_KEY', 'REGION', 'ASKED_TOKEN'], stops: ['SHOP_TOKEN'] },
  });
  const capture = readFileSync(join(home, 'tap.jsonl'), 'utf8');
  expect(capture).toContain('I have [masked:FILE_KEY]');
  expect(JSON.stringify([env, list, audit, capture])).not.toContain('made-up-');
});

test('a secret that is joined to its flag goes by the name of its variable', () => {
  const args = ['run', '-eDB_PASSWORD=made-up-one', '--env=API_TOKEN=made-up-two', 'shop:1'];
  const { secrets } = planOf({ transport: 'stdio', command: 'docker', arguments: args });
  const nameOf = (value) => secrets.find((secret) => secret.value === value).name;
  expect(['made-up-one', 'made-up-two'].map(nameOf)).toEqual(['DB_PASSWORD', 'API_TOKEN']);
});
