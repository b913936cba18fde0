import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Auditor } from '../../electron/audit/auditor.ts';
import { planLeastChange } from '../../electron/audit/least-change.ts';
import { leastProfile } from '../../electron/audit/least-profile.ts';
import { exportServer, importServers, previewImport } from '../../electron/hosts/workspace-configs.ts';
import { matchSteps } from '../../electron/scripts/step-matching.ts';
import { signIn } from '../../electron/workspace/signing-in.ts';
import { switchedOff } from '../../shared/profile-edits.ts';
import { porthole } from '../support/cli.js';
import { agree } from '../support/consent.js';
import { scratchMachine } from '../support/engine.js';
import { startOAuth } from '../support/oauth.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';
import { reporter, scripted } from '../support/servers.js';
import { openWorkspace } from '../support/workspace.js';

const cipher = {
  protects: async () => true,
  encrypt: async (text) => Buffer.from(text).reverse(),
  decrypt: async (bytes) => bytes.reverse().toString(),
};
const withVariables = (profile, variables, more) => ({
  ...profile,
  environment: { ...profile.environment, variables, ...more },
});
const given = async (server) => (await server.plan(server.profile)).target.stdio.environmentVariables;
const undo = (workspace, server) => workspace.restoreVersion(workspace.versions.list(server.profile)[0].id);
const configOf = (env, args = []) => JSON.stringify({ mcpServers: { shop: { command: 'node', args, env } } });

async function importFrom(workspace, file) {
  const [{ servers }] = await previewImport(workspace, { file });
  const [id] = await importServers(workspace, { file }, [servers[0].key]);
  return { preview: servers[0], server: await workspace.server(id) };
}

test('random edits, withholds, imports, least environments, removals and undos never lose a typed value', async () => {
  const name = fc.constantFrom('API_TOKEN', 'DB_PASSWORD', 'MODE');
  const kinds = ['type', 'type', 'withhold', 'delete', 'import', 'least', 'undo', 'transport', 'remove', 'restart'];
  const actions = fc.array(fc.tuple(fc.constantFrom(...kinds), name, fc.nat(5)), { minLength: 12, maxLength: 12 });
  const property = fc.asyncProperty(actions, async (steps) => {
    const machine = scratchMachine();
    let workspace = openWorkspace({ machine, cipher });
    const typed = ['made-up-first-value'];
    const file = writeFile(machine.cwd, 'mcp.json', configOf({ API_TOKEN: typed[0] }));
    const { id } = (await importFrom(workspace, file)).server.profile;
    const fresh = () => typed[typed.push(`made-up-value-${typed.length}-x`) - 1];
    const valuesNow = async () => {
      const server = await workspace.server(id);
      const { variables } = (await server.plan(server.profile)).profile.environment;
      return variables.map(({ value, keptValue }) => value ?? keptValue);
    };
    for (const [kind, variable, number] of steps) {
      const server = await workspace.server(id);
      const { profile } = server;
      const rows = profile.environment.variables;
      const others = rows.filter((row) => row.name !== variable);
      const version = workspace.versions.list(profile)[number];
      const before = await valuesNow();
      await {
        type: () => workspace.save(withVariables(profile, [...others, { name: variable, value: fresh() }])),
        withhold: () =>
          workspace.save(
            withVariables(
              profile,
              rows.map((row) => (others.includes(row) ? row : switchedOff(row))),
            ),
          ),
        delete: () => workspace.save(withVariables(profile, others)),
        import: () =>
          importFrom(
            workspace,
            writeFile(machine.cwd, 'mcp.json', configOf({ [variable]: fresh() }, [`${typed.length}`])),
          ),
        least: async () => workspace.save(leastProfile(profile, await server.plan(profile), [variable])),
        undo: () => version && workspace.restoreVersion(version.id),
        transport: () => workspace.save({ ...profile, transport: profile.transport === 'http' ? 'stdio' : 'http' }),
        remove: () => workspace.remove(id).then(() => workspace.restoreRemoved(workspace.removals.list()[0].id)),
        restart: () => workspace.close().then(() => (workspace = openWorkspace({ machine, cipher }))),
      }[kind]();
      if (['withhold', 'least', 'transport', 'remove', 'restart'].includes(kind))
        expect(await valuesNow()).toEqual(expect.arrayContaining(before));
    }
    const found = new Set(await valuesNow());
    for (const version of workspace.versions.list((await workspace.server(id)).profile)) {
      await workspace.restoreVersion(version.id);
      for (const value of await valuesNow()) found.add(value);
    }
    expect(typed.filter((value) => !found.has(value))).toEqual([]);
    expect(workspace.state.notices).toEqual([]);
    await workspace.close();
  });
  await fc.assert(property, { seed: 12, numRuns: 10 });
});

test('importing again shows a changed token, and starts a server that had the least environment', async () => {
  const workspace = openWorkspace({ cipher });
  const folder = scratchFolder();
  const config = (...entry) => writeFile(folder, 'mcp.json', configOf(...entry));
  const { server } = await importFrom(workspace, config({ API_TOKEN: 'made-up-old-token' }));
  expect((await importFrom(workspace, config({ API_TOKEN: 'made-up-old-token' }))).preview.state).toBe('imported');
  const { preview } = await importFrom(workspace, config({ API_TOKEN: 'made-up-new-token' }));
  expect(preview).toMatchObject({ state: 'changed', changes: [{ setting: 'variable API_TOKEN' }] });
  expect(JSON.stringify(preview)).not.toContain('made-up');
  expect((await given(server)).API_TOKEN).toBe('made-up-new-token');
  await undo(workspace, server);
  expect((await given(server)).API_TOKEN).toBe('made-up-old-token');

  await workspace.save(leastProfile(server.profile, await server.plan(server.profile), ['PATH']));
  const unchanged = await importFrom(workspace, config({ API_TOKEN: 'made-up-old-token' }));
  expect([unchanged.preview.state, server.profile.environment.base]).toEqual(['imported', 'empty']);
  expect(await given(server)).not.toHaveProperty('API_TOKEN', expect.any(String));
  const changed = await importFrom(workspace, config({ API_TOKEN: 'made-up-new-token' }, reporter().arguments));
  expect(changed.preview.notes).toContain('Is given again what you had withheld: the safe defaults, API_TOKEN');
  await server.connect();
  expect([server.state.status, (await given(server)).API_TOKEN]).toEqual(['connected', 'made-up-new-token']);
});

test('what another process does to a server can be undone, with its secrets', async () => {
  const machine = scratchMachine();
  const first = openWorkspace({ machine, cipher });
  const { dataFolder } = first.services;
  const file = writeFile(machine.cwd, 'mcp.json', configOf({ API_TOKEN: 'made-up-old-token' }));
  const { id } = (await importFrom(first, file)).server.profile;
  await first.close();
  writeFileSync(file, configOf({}, ['other.js']));
  const { stdout } = await porthole(['import', file], { env: { PORTHOLE_HOME: dataFolder } });
  expect(stdout).toContain('arguments: not set -> other.js');
  const workspace = openWorkspace({ machine, cipher });
  const server = await workspace.server(id);
  await undo(workspace, server);
  expect(server.profile.arguments).toEqual([]);

  const stored = join(dataFolder, 'servers', `${id}.json`);
  writeFileSync(stored, JSON.stringify({ ...JSON.parse(readFileSync(stored)), environment: {} }));
  await expect.poll(() => server.profile.environment.variables).toEqual([]);
  await workspace.save({ ...server.profile, name: 'renamed' });
  await workspace.restoreVersion(workspace.versions.list(server.profile)[1].id);
  expect((await given(server)).API_TOKEN).toBe('made-up-old-token');

  rmSync(stored);
  await expect.poll(() => workspace.state.servers).toEqual([]);
  await workspace.restoreRemoved(workspace.removals.list()[0].id);
  expect((await given(await workspace.server(id))).API_TOKEN).toBe('made-up-old-token');
});

test('earlier versions hold no secret in clear, are bounded, and go with removed things after a week', async () => {
  const machine = scratchMachine();
  const workspace = openWorkspace({ machine, cipher });
  const { dataFolder, captures } = workspace.services;
  const server = await workspace.add(withVariables(reporter(), [{ name: '', value: 'made-up-named-later' }]));
  const plain = { name: 'PLAIN', value: 'made-up-marked-later' };
  await workspace.save(withVariables(server.profile, [{ name: 'API_TOKEN', value: 'made-up-named-later' }, plain]));
  const corrections = [{ name: 'PLAIN', secret: true }];
  await workspace.save(withVariables(server.profile, server.profile.environment.variables, { corrections }));
  expect(contentOf(dataFolder)).not.toContain('made-up');
  await undo(workspace, server);
  expect(await given(server)).toMatchObject({ API_TOKEN: 'made-up-named-later', PLAIN: 'made-up-marked-later' });
  for (let edit = 0; edit < 55; edit++) await workspace.save({ ...server.profile, name: `name ${edit}` });
  expect(workspace.versions.list(server.profile)).toHaveLength(50);

  const { id, writer } = await captures.create('pinned one');
  captures.finish(id);
  captures.annotate(id, () => ({ pinned: true }));
  await workspace.removals.removeCapture(id);
  expect([existsSync(writer.path), captures.list()]).toEqual([false, []]);
  await workspace.restoreRemoved(workspace.removals.list()[0].id);
  expect(captures.describe(captures.list()[0].id)).toMatchObject({ path: writer.path, pinned: true });
  await workspace.removals.removeCapture(captures.list()[0].id);
  await workspace.remove(server.profile.id);
  await workspace.close();

  onTestFinished(() => void vi.useRealTimers());
  const now = Date.now();
  const removedAfter = async (days) => {
    vi.setSystemTime(now + days * 86_400_000);
    const later = openWorkspace({ machine, cipher });
    await later.close();
    return later.removals.list().map(({ kind }) => kind);
  };
  expect([await removedAfter(6), await removedAfter(8)]).toEqual([['server', 'capture'], []]);
  expect(['undo', 'secrets', 'captures'].flatMap((folder) => readdirSync(join(dataFolder, folder)))).toEqual([]);
});

test('removing a server revokes every token: earlier ones, and those of an address that it no longer has', async () => {
  const worlds = [await startOAuth(), await startOAuth()];
  const workspace = openWorkspace({ cipher });
  const server = await workspace.add({ transport: 'http', oauth: {} });
  server.authorization.hooks.authorizationCallbackHandler = agree;
  for (const { endpoint } of worlds) {
    await workspace.save({ ...server.profile, endpoint });
    await signIn(workspace, server);
    await signIn(workspace, server);
  }
  const valid = () => worlds.flatMap(({ accessTokens, refreshTokens }) => [accessTokens.size, refreshTokens.size]);
  expect(valid()).toEqual([2, 2, 2, 2]);
  await workspace.save({ ...server.profile, transport: 'stdio' });
  await workspace.remove(server.profile.id);
  expect([valid(), workspace.state.notices]).toEqual([[0, 0, 0, 0], []]);
  const stored = contentOf(workspace.services.dataFolder);
  expect(worlds.flatMap(({ issued }) => issued).filter((token) => stored.includes(token))).toEqual([]);
});

test('a least environment asks about decoys, is exported only by choice, and is copied as code that starts it', async () => {
  const machine = scratchMachine();
  machine.variables.NPM_TOKEN = 'made-up-unchosen-token';
  const workspace = openWorkspace({ machine, cipher });
  const needy = scripted(({ load }) => {
    const { MODE, GITHUB_TOKEN, NPM_TOKEN } = process.env;
    if (MODE !== 'a "b"' || !GITHUB_TOKEN || !NPM_TOKEN || !load('node:fs').existsSync('here')) process.exit(1);
    return {};
  });
  const workingDirectory = join(writeFile(scratchFolder(), 'here', ''), '..');
  const variables = [
    { name: 'MODE', value: 'a "b"' },
    { name: 'TOOL_TOKEN', value: 'made-up-tool-token' },
  ];
  const args = [...needy.arguments, '--password=made-up-password'];
  const server = await workspace.add({ ...needy, arguments: args, workingDirectory, environment: { variables } });
  const auditor = new Auditor(workspace);
  await auditor.run(server, { calls: [], worstCase: true, decoys: ['GITHUB_TOKEN'], linger: 0 }, { least: true });
  const report = auditor.requireReport(server);

  const exported = async (least) =>
    Object.keys(
      JSON.parse((await exportServer(workspace, { serverId: server.profile.id, host: 'cursor', least })).text)
        .mcpServers[server.state.name].env,
    );
  expect([await exported(), await exported(true)]).toEqual([
    ['MODE', 'TOOL_TOKEN'],
    ['MODE', 'GITHUB_TOKEN', 'NPM_TOKEN'],
  ]);

  const { typescript, python, csharp } = report.least.snippets;
  expect(typescript + python + csharp).not.toMatch(/made-up|masked/);
  const env = { GITHUB_TOKEN: 'one', NPM_TOKEN: 'two', PASSWORD: 'three' };
  const options = runInNewContext(typescript.replaceAll(']!', ']'), { StdioClientTransport: Object, process: { env } });
  expect(options.args.at(-1)).toBe('--password=three');
  expect(spawnSync(options.command, options.args, { ...options, input: '' }).status).toBe(0);

  expect(await planLeastChange(server, report, new Map())).toMatchObject({
    unanswered: ['NPM_TOKEN', 'GITHUB_TOKEN'],
    questions: [{ isSet: true }, { isSet: false }],
  });
  const answers = new Map(Object.entries({ GITHUB_TOKEN: 'made-up-typed-token', NPM_TOKEN: null }));
  await workspace.save((await planLeastChange(server, report, answers)).profile);
  expect(await given(server)).toEqual({ MODE: 'a "b"', GITHUB_TOKEN: 'made-up-typed-token', TOOL_TOKEN: null });
  expect(workspace.services.secrets.get(server.profile.id, 'TOOL_TOKEN')).toBe('made-up-tool-token');
});

test.each([
  ['count-1 add-1 count-2', 'add-1 count-1', 'add-1 count-2'],
  ['count-1 add-1 count-2', 'count-1 add-1', 'count-1 add-1'],
  ['count-1 add-1', 'count-1 add-1 count-2', 'count-1 add-1 none'],
  ['add-1 count-1', 'count-1 add-1 count-2', 'none add-1 count-1'],
  ['count-1 add-1 read-1', 'read-1 count-1 add-1', 'read-1 count-1 add-1'],
  ['c-1 a-1 c-2 a-2 c-3 a-3 c-4', 'a-1 c-1 a-2 c-2 a-3 c-3', 'a-1 c-2 a-2 c-3 a-3 c-4'],
  ['c-1:first c-2:second', 'c-1:second', 'c-2'],
])('steps recorded as %s and edited to %s play %s', (recorded, edited, expected) => {
  const stepsOf = (text) => text.split(' ').map((step) => ({ key: step.split(':')[0], title: step.split(':')[1] }));
  const matches = matchSteps(stepsOf(edited), stepsOf(recorded));
  expect(stepsOf(edited).map(({ key }) => matches.get(key) ?? 'none')).toEqual(expected.split(' '));
});
