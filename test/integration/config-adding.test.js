import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { planAddition } from '../../electron/hosts/adding.ts';
import { exportProfile } from '../../electron/hosts/configs/exporting.ts';
import { readConfigFile } from '../../electron/hosts/configs/locations.ts';
import { planTap, planUntap } from '../../electron/hosts/tapping.ts';
import { newProfile } from '../../electron/storage/profile-store.ts';
import { porthole } from '../support/cli.js';
import { sample, writeConfig } from '../support/configs.js';
import { scratchFolder, writeFile } from '../support/scratch.js';

const machine = { platform: 'linux', cwd: '/', variables: { HOME: '/home/u' } };
const environment = { variables: [{ name: 'SHOP_TOKEN', value: 'made-up-1234' }] };
const shop = newProfile({ name: 'added', transport: 'stdio', command: 'node', arguments: ['shop.js'], environment });
const plan = async (file, host) => planAddition({ ...(await exportProfile(shop, host, machine)), file }, host, machine);

test.each([
  ['claude-code', 'claude-code-user.json'],
  ['vscode', 'vscode-comments-trailing-commas.json'],
  ['windsurf', 'windsurf-bom-crlf.json'],
  ['zed', 'zed-settings.json'],
  ['codex', 'codex-config.toml'],
  ['goose', 'goose-config.yaml'],
  ['opencode', 'opencode.jsonc'],
  ['vscode', 'a.json', '{}'],
  ['cursor', 'a.json', ''],
  ['cursor', 'a.json', '{\n\t"mcpServers": {}\n}'],
  ['goose', 'a.yaml', '# Mine\nGOOSE_MODE: auto'],
  ['goose', 'a.yaml', 'extensions: {}\nGOOSE_MODE: auto\n'],
])('an entry for %s is added to %s %j, and nothing else changes', async (host, name, before = sample(name)) => {
  const file = writeFile(scratchFolder(), name, before);
  const change = await plan(file, host);
  await change.apply();
  const after = readFileSync(file, 'utf8');
  const { servers, problems } = await readConfigFile({ file, host });
  const added = servers.find((server) => server.name === 'added');
  expect([problems, added.arguments]).toEqual([[], ['shop.js']]);
  if (host === 'vscode') expect(added.inputs.map(({ id }) => id)).toContain('SHOP_TOKEN');
  for (const line of before.split('\n')) expect(after).toContain(line.replace(/\s*(\{\})?\s*$/, ''));
  expect(after.includes('\r')).toBe(before.includes('\r'));
  expect(readFileSync(change.shown.backup, 'utf8')).toBe(before);
  await expect(plan(file, host)).rejects.toThrow('already has a server named "added"');
});

test('a broken config, or one that changed since its diff, is left alone', async () => {
  const folder = scratchFolder();
  await expect(plan(writeFile(folder, 'a.json', '{"mcpServers": {'), 'cursor')).rejects.toThrow('cannot be added to');
  const change = await plan(writeFile(folder, 'b.json', '{}'), 'cursor');
  const file = writeFile(folder, 'b.json', '{"a": 1}');
  await expect(change.apply()).rejects.toThrow('just changed');
  expect(readFileSync(file, 'utf8')).toBe('{"a": 1}');
});

test('export --add makes a config that is missing', async () => {
  const home = scratchFolder();
  const { status } = await porthole(['export', 'cursor', '--add', '--yes', '--', 'node', 'shop.js'], { home });
  const { mcpServers } = JSON.parse(readFileSync(join(home, '.cursor', 'mcp.json'), 'utf8'));
  expect([status, Object.values(mcpServers)]).toMatchObject([0, [{ args: ['shop.js'] }]]);
});

test('the folder of backups goes with the last tap', async () => {
  const folder = scratchFolder();
  const file = writeConfig(folder, 'a.json', { a: { command: 'a' }, b: { command: 'b' } });
  const entry = async (index) => (await readConfigFile({ file })).servers[index];
  for (const index of [0, 1])
    await (await planTap(await entry(index), { machine, dataFolder: folder, programFolder: folder })).apply();
  for (const index of [0, 1]) {
    expect(existsSync(join(folder, '.porthole-backups', '.gitignore'))).toBe(true);
    await (await planUntap(await entry(index), machine)).apply();
  }
  expect(existsSync(join(folder, '.porthole-backups'))).toBe(false);
});
