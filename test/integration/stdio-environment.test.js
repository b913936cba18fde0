import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Masker } from '../../electron/secrets/masker.ts';
import { describeVariables } from '../../electron/connections/preview.ts';
import { verifyEnvironment } from '../../electron/environment/verify.ts';
import { startProcess } from '../../electron/process/launcher.ts';
import { Peer } from '../../electron/protocol/peer.ts';
import { StdioTransport } from '../../electron/transports/stdio/stdio-transport.ts';
import { connectTo, failToConnect, memoryTimeline, planOf, scratchMachine } from '../support/engine.js';
import { isWindows } from '../support/paths.js';
import { writeFile } from '../support/scratch.js';
import { reporter, scripted } from '../support/servers.js';

const SECRET = 'made-up-cloud-secret-4417';

/** Node gives these to every child on Windows, and Wine adds its own. */
const FORCED = /^(HOME(DRIVE|PATH)|LOGONSERVER|PATH|SYSTEM(DRIVE|ROOT)|TEMP|USER(DOMAIN|NAME|PROFILE)|WINDIR|WINE.*)$/i;
const unforced = (variables) =>
  Object.fromEntries(Object.entries(variables).filter(([name]) => !(isWindows && FORCED.test(name))));

/** What a child started with these transport options says that it has. */
async function givenTo(options, machine) {
  const log = memoryTimeline();
  const transport = new StdioTransport(
    { ...options, command: process.execPath, arguments: ['-e', 'console.log("env", JSON.stringify(process.env))'] },
    log.timeline,
    machine,
  );
  const peer = new Peer(transport, log.timeline);
  await transport.start(peer);
  await peer.whenClosed;
  return unforced(JSON.parse(log.texts('stdout')[0].slice(4)));
}

test('another launcher can wrap the command, add a variable, own a descriptor and clean up', async () => {
  const log = memoryTimeline();
  const seen = [];
  const launcher = async (launch, machine) => {
    launch.environment.set('ADDED', 'yes');
    const wrapper = ['-c', 'echo "$ADDED" >&3; exec "$@"', 'wrapper', launch.executable, ...launch.arguments];
    const child = await startProcess({ ...launch, executable: '/bin/sh', arguments: wrapper }, machine, {
      descriptors: ['pipe'],
    });
    const told = text(child.pipes[0]);
    const end = (...how) => child.end(...how).finally(async () => seen.push(await told, 'cleaned up'));
    return { ...child, end };
  };
  const transport = new StdioTransport(
    { command: 'echo', arguments: ['hi'] },
    log.timeline,
    scratchMachine(),
    launcher,
  );
  const peer = new Peer(transport, log.timeline);
  await transport.start(peer);
  await peer.whenClosed;
  expect([log.texts('stdout'), seen]).toEqual([['hi'], ['yes\n', 'cleaned up']]);
});

const shown = (plan) => describeVariables(plan, new Masker(plan.secrets), true);
const passed = (plan) =>
  Object.fromEntries(shown(plan).flatMap(({ name, value, passed: reaches }) => (reaches ? [[name, value]] : [])));
const withPolicy = (environment) => ({ ...reporter(), environment });

test('inheritance is on by default; off, only explicit variables arrive', async () => {
  const machine = scratchMachine({ CLOUD_SECRET: SECRET });
  expect(await givenTo({}, machine)).toEqual(unforced(machine.variables));
  expect(await givenTo({ inheritEnvironmentVariables: false, environmentVariables: { ONLY: '1' } }, machine)).toEqual({
    ONLY: '1',
  });
});

test('environmentVariables sets, sets empty, overrides and removes', async () => {
  const machine = { ...scratchMachine(), variables: { KEPT: 'a', CHANGED: 'b', REMOVED: 'c' } };
  const environmentVariables = { CHANGED: 'new', REMOVED: null, EMPTY: '', NEVER_THERE: null };
  expect(await givenTo({ environmentVariables }, machine)).toEqual({ KEPT: 'a', CHANGED: 'new', EMPTY: '' });
});

test.each([[[]], [[{ name: 'TOKEN', value: 'made-up-token-1' }]]])(
  "with user variables %j, the app's secret stays behind",
  async (variables) => {
    const machine = scratchMachine({ CLOUD_SECRET: SECRET });
    const client = await connectTo(withPolicy({ variables }), machine);
    const { env } = JSON.parse(await client.call('report'));
    expect(env).toEqual({
      PATH: machine.variables.PATH,
      HOME: machine.cwd,
      TERM: 'xterm',
      ...(variables.length > 0 && { TOKEN: 'made-up-token-1' }),
    });
    expect(passed(client.plan)).toEqual(env);
    expect(shown(client.plan)).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ name: 'CLOUD_SECRET', origin: 'inherited', passed: false, secret: true }),
        expect.objectContaining({ name: 'PATH', origin: 'default', passed: true, secret: false }),
      ]),
    );
    await expect.poll(() => client.connection.verdict).toEqual({ state: 'same' });
  },
);

test.each(['defaults', 'inherit'])(
  "with the base %s, the launcher's variables are withheld unless set",
  async (base) => {
    const machine = scratchMachine({ PYTHONHOME: '/bundle', PYTHONPATH: '/bundle/lib', ELECTRON_RUN_AS_NODE: '1' });
    const plan = planOf(withPolicy({ base, variables: [{ name: 'PYTHONPATH', value: '/mine' }] }), machine);
    const given = await givenTo(plan.target.stdio, machine);
    expect([given.PYTHONHOME, given.ELECTRON_RUN_AS_NODE, given.PYTHONPATH]).toEqual([undefined, undefined, '/mine']);
    expect(shown(plan).filter(({ note }) => note?.startsWith('Launchers'))).toMatchObject([
      { name: 'ELECTRON_RUN_AS_NODE', passed: false },
      { name: 'PYTHONHOME', passed: false },
    ]);
  },
);

test('references and .env files reach the child, with variables over files', async () => {
  const machine = scratchMachine({ CLOUD_SECRET: SECRET });
  writeFile(machine.cwd, '.env', 'FROM_FILE="a b"\nBOTH=file\n');
  const variables = [
    { name: 'BOTH', value: 'x-${env:CLOUD_SECRET}' },
    { name: 'LITERAL', value: '$${env:CLOUD_SECRET}' },
  ];
  const client = await connectTo(
    { ...reporter('${env:TERM}'), environment: { base: 'empty', files: ['.env'], variables } },
    machine,
  );
  expect(JSON.parse(await client.call('report'))).toMatchObject({
    args: ['xterm'],
    env: { FROM_FILE: 'a b', BOTH: `x-${SECRET}`, LITERAL: '${env:CLOUD_SECRET}' },
  });
});

test('a reference to nothing is refused before anything starts', async () => {
  const { failure, events } = await failToConnect(withPolicy({ variables: [{ name: 'A', value: '${env:UNSET}' }] }));
  expect(failure.message).toBe('Variables: ${env:UNSET} refers to a variable that is not set');
  expect(events('process started')).toEqual([]);
});

test('the verdict names what differs, and admits when it cannot know', async () => {
  const { connection, plan } = await connectTo(scripted());
  const { HOME: _home, ...claimed } = { ...passed(plan), TERM: 'other', EXTRA: '1' };
  const expected = new Map(Object.entries(claimed));
  expect(await verifyEnvironment(connection.transport.pid, expected, 'linux')).toEqual({
    state: 'different',
    added: ['HOME'],
    missing: ['EXTRA'],
    changed: ['TERM'],
  });
  expect((await verifyEnvironment(connection.transport.pid, expected, 'darwin')).state).toBe('unknown');
});

test('no secret reaches a capture, by any route', async () => {
  const secrets = {
    CLOUD_SECRET: SECRET,
    DATABASE_URL: 'postgres://app:p%40ss"w0rd@db/main',
    SIGNING_KEY: 'first-line-of-the-made-up-key\nsecond-line-of-the-made-up-key',
  };
  const careless = ({ reply, notify, text, write }) => ({
    'tools/call': ({ id }) => {
      const all = [...Object.values(process.env), ...process.argv].join(' ');
      console.error(all);
      write(`${all}\n`);
      notify('notifications/message', { level: 'info', data: encodeURIComponent(all) });
      reply(id, text(JSON.stringify(all)));
    },
  });
  const settings = scripted(careless);
  const client = await connectTo(
    {
      ...settings,
      arguments: [...settings.arguments, '--api-key', 'made-up-argument-key'],
      environment: { base: 'inherit' },
    },
    scratchMachine(secrets),
  );
  expect(await client.call()).toContain(SECRET);
  await client.connection.disconnect();
  const capture = client.lines.join('\n');
  expect(capture).not.toMatch(/made-up|w0rd/);
  for (const name of [...Object.keys(secrets), 'api-key']) expect(capture).toContain(`[masked:${name}]`);
});

test('property: the environment shown is the environment given', async () => {
  const name = fc.oneof(
    fc.constantFrom('PATH', 'HOME', 'TERM', 'Path', 'PYTHONPATH', 'API_TOKEN', 'constructor', 'with space', 'ÜBER'),
    fc.stringMatching(/^X[A-Za-z_\d]{0,4}$/),
  );
  const value = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 12 }),
    fc.constantFrom('', 'null', '() { :; }', 'a=b', 'two\nlines', '$HOME'),
  );
  const policy = fc.record({
    base: fc.constantFrom('defaults', 'inherit', 'empty'),
    variables: fc.array(fc.record({ name, value: fc.option(value) }), { maxLength: 6 }),
  });
  const { cwd, platform } = scratchMachine();
  await fc.assert(
    fc.asyncProperty(fc.dictionary(name, value, { maxKeys: 8 }), policy, async (variables, environment) => {
      const machine = { cwd, platform, variables };
      const plan = planOf(withPolicy(environment), machine);
      expect(passed(plan)).toEqual(await givenTo(plan.target.stdio, machine));
      expect(shown(plan).map((variable) => variable.name)).toEqual(expect.arrayContaining(Object.keys(variables)));
    }),
    { numRuns: 60 },
  );
});
