import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DEFAULT_LIMITS, limits } from '../../shared/limits.ts';
import { root } from '../support/paths.js';
import { reporter, scripted } from '../support/servers.js';
import { openWorkspace } from '../support/workspace.js';

test('the same command is one server with the same secret, and another with a different one', async () => {
  const workspace = openWorkspace();
  const add = async (value) =>
    (await workspace.add({ ...reporter(), environment: { variables: [{ name: 'API_TOKEN', value }] } })).profile.id;
  const [first, again, other] = [await add('made-up-one'), await add('made-up-one'), await add('made-up-two')];
  expect([again === first, other === first]).toEqual([true, false]);
  expect([first, other].map((id) => workspace.services.secrets.get(id, 'API_TOKEN'))).toEqual([
    'made-up-one',
    'made-up-two',
  ]);
});

test('a server that reloads is reused, and a different one never gets the same name', async () => {
  const workspace = openWorkspace();
  const add = (file) => workspace.add({ transport: 'stdio', name: 'notes', command: 'node', arguments: [file] });
  await workspace.save({ ...(await add('a.js')).profile, reload: true, reloadPaths: ['src'] });
  for (const file of ['a.js', 'b.js', 'c.js', 'b.js']) await add(file);
  expect(workspace.state.servers.map(({ name, profile }) => [name, profile.reload])).toEqual([
    ['notes', true],
    ['notes (2)', undefined],
    ['notes (3)', undefined],
  ]);
});

test('a data folder of format 1 opens whole', async () => {
  const stored = join(root, 'test', 'fixtures', 'format-1');
  onTestFinished(() => void Object.assign(limits, DEFAULT_LIMITS));
  const cipher = { protects: async () => true, decrypt: async (bytes) => bytes.toString() };
  const workspace = openWorkspace({ stored, cipher });
  const { captures, detached, secrets } = workspace.services;
  await workspace.server('sample');
  const captureId = captures.addFile(join(stored, 'capture.jsonl'));
  expect(workspace.state).toMatchObject({
    notices: [],
    servers: [{ name: 'sample' }],
    detached: [{ serverId: 'sample' }],
  });
  expect(secrets.get('sample', 'TOKEN')).toBe('made-up-sample-token');
  expect(detached.find('session-7').saved).toMatchObject({
    negotiatedProtocolVersion: '2025-11-25',
    lastEventId: 'e-2',
  });
  expect(limits).toEqual({ nesting: 500, captureSize: 4e9, keptSize: 1e9 });
  expect(captures.describe(captureId)).toMatchObject({ name: 'the export', pinned: true });
});

test('deleting a removed server deletes all that is stored under its id, even in the middle of a call', async () => {
  onTestFinished(() => void Object.assign(limits, DEFAULT_LIMITS));
  const cipher = { protects: async () => true, decrypt: async (bytes) => bytes.toString() };
  const workspace = openWorkspace({ stored: join(root, 'test', 'fixtures', 'format-1'), cipher });
  const silent = await workspace.add(scripted(() => ({ 'tools/call'() {} })));
  await silent.connect();
  await expect.poll(() => silent.state.lists.tools.version, { timeout: 30_000 }).toBeGreaterThan(0);
  const calling = silent.callTool('call', 'act', '{}');
  await workspace.remove('sample');
  await workspace.remove(silent.profile.id);
  for (const { id } of workspace.removals.list()) await workspace.removals.deleteForGood(id);
  expect((await calling).problem).toBeDefined();
  // Writes whatever is still waiting to be written.
  await silent.dispose();
  const folders = ['servers', 'secrets', 'sessions', 'runs', 'tool-snapshots', 'undo'];
  expect(folders.flatMap((folder) => readdirSync(join(workspace.services.dataFolder, folder)))).toEqual([]);
  expect(workspace.state).toMatchObject({ servers: [], detached: [], notices: [] });
});
