import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { importServers, previewImport } from '../../electron/hosts/workspace-configs.ts';
import { porthole, startPorthole } from '../support/cli.js';
import { entryOf, EXPECTED, sample, samplePath, writeConfig } from '../support/configs.js';
import { scratchMachine } from '../support/engine.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';
import { reporter } from '../support/servers.js';
import { openWorkspace } from '../support/workspace.js';

const passed = (result) =>
  Object.fromEntries(result.json().variables.flatMap(({ name, value, passed: is }) => (is ? [[name, value]] : [])));

test.each(Object.keys(EXPECTED))('%s gives its expected servers', async (name) => {
  const result = await porthole(['import', samplePath(name), '--dry-run', '--json', '--reveal']);
  expect([result.status, result.stderr]).toEqual([0, '']);
  expect(result.json()).toEqual(EXPECTED[name]);
});

test('secrets are masked in both forms of output, and references and placeholders are not', async () => {
  const run = async (name, ...flags) => (await porthole(['import', samplePath(name), '--dry-run', ...flags])).stdout;
  expect((await run('zed-settings.json')) + (await run('zed-settings.json', '--json'))).not.toContain('fake-value');
  for (const name of ['readme-fragment.txt', 'opencode.jsonc', 'whole-command-line.json', 'claude-code-user.json'])
    expect(JSON.parse(await run(name, '--json'))).toEqual(EXPECTED[name]);
});

test('importing starts nothing, stores no secret, and makes no duplicate; a changed entry is updated', async () => {
  const home = scratchFolder();
  const mark = join(home, 'started');
  const entry = { command: 'touch', args: [mark], env: { A_TOKEN: 'made-up-1234' } };
  const file = writeConfig(home, '.cursor/mcp.json', { one: entry });
  const run = async (...args) => (await porthole(args, { home })).stdout;
  expect(await run('import', file, '--dry-run')).toMatch(/Cursor.*\n +one +new/);
  expect(existsSync(join(home, 'data', 'servers'))).toBe(false);
  expect(await run('import', file)).toMatch(/one +imported/);
  expect(await run('import', '--machine')).toMatch(/one +already imported/);
  expect(await run('env', '--server', 'one', '--reveal')).toContain('made-up-1234');

  writeConfig(home, '.cursor/mcp.json', { one: { ...entry, args: [mark, '-c'], env: { A_TOKEN: 'made-up-5678' } } });
  // The secret now belongs to another command line.
  expect((await porthole(['env', '--server', 'one'], { home })).stderr).toContain('A_TOKEN is not available');
  expect(await run('import', file)).toMatch(/one +updated/);
  expect(await run('env', '--server', 'one', '--reveal')).toContain('made-up-5678');
  expect(readdirSync(join(home, 'data', 'servers'))).toHaveLength(1);
  expect(contentOf(join(home, 'data'))).not.toContain('made-up');
  expect(existsSync(mark)).toBe(false);
});

test('a config that is imported again through a link to its folder makes no duplicate', async () => {
  const home = scratchFolder();
  const file = writeConfig(home, 'project/.mcp.json', { one: { command: 'node' } });
  symlinkSync(join(home, 'project'), join(home, 'link'), 'junction');
  for (const path of [join(home, 'link', '.mcp.json'), file])
    expect((await porthole(['import', path], { home })).status).toBe(0);
  expect(readdirSync(join(home, 'data', 'servers'))).toHaveLength(1);
});

test("every host's config on the machine is found, and those of known projects", async () => {
  const home = scratchFolder();
  const project = scratchFolder();
  const places = {
    '.config/Claude/claude_desktop_config.json': 'claude-desktop.json',
    '.cursor/mcp.json': 'cursor-number-boolean-env.json',
    '.config/Code/User/mcp.json': 'vscode-comments-trailing-commas.json',
    '.codeium/windsurf/mcp_config.json': 'windsurf-bom-crlf.json',
    '.config/zed/settings.json': 'zed-settings.json',
    '.codex/config.toml': 'codex-config.toml',
    '.gemini/settings.json': 'gemini-settings.json',
    '.cline/data/settings/cline_mcp_settings.json': 'cline-windows-paths.json',
    '.config/opencode/opencode.json': 'opencode.jsonc',
    '.config/goose/config.yaml': 'goose-config.yaml',
    '.mcp-inspector/mcp.json': 'inspector-mcp.json',
  };
  for (const [place, name] of Object.entries(places)) writeFile(home, place, sample(name));
  writeFile(home, '.gemini/mcp-server-enablement.json', '{"sheets":{"enabled":false}}');
  writeConfig(home, '.claude.json', { [project]: { disabledMcpjsonServers: ['local'] } }, 'projects');
  writeConfig(project, '.mcp.json', { local: { command: 'a' } });
  const found = (await porthole(['import', '--machine', '--dry-run', '--json'], { home })).json();
  expect(found.map(({ name }) => name)).toEqual([
    ...Object.values(places).flatMap((name) => EXPECTED[name].map((server) => server.name)),
    'local',
  ]);
  const { stdout } = await porthole(['import', '--machine', '--dry-run'], { home });
  expect(Array.from(stdout.matchAll(/^ +(\S+) .*\n +Switched off/gm), ([, name]) => name)).toEqual(
    'handbook team-search sheets feed calendar billing local'.split(' '),
  );
});

test('standard input is read, and a bad entry fails the command without sinking the others', async () => {
  const { child, finished } = startPorthole(['import', '-', '--json']);
  child.stdin.end('"a": { "command": 1, "env": 2 },\n"b": { "command": "c" }');
  const result = await finished;
  expect(result.json()).toEqual([{ name: 'b', transport: 'stdio', command: 'c' }]);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('line 1, column 29: "a": "env" must') });
});

test('--config and --server resolve variables, env files and inputs at launch', async () => {
  const home = scratchFolder();
  const env = { FROM: '${env:MINE}', ASKED: '${input:word}', HERE: '${workspaceFolderBasename}', TERM: null };
  const config = writeFile(
    home,
    'shop/.vscode/mcp.json',
    JSON.stringify({
      inputs: [{ id: 'word', description: 'The word', password: true }],
      servers: { shop: entryOf(reporter(), { env, envFile: '.env' }) },
    }),
  );
  writeFile(home, 'shop/.env', 'FILED=yes');
  const run = (...args) => porthole([...args, '--config', config, '--server', 'shop'], { home, env: { MINE: 'mine' } });
  expect(await run('list', 'tools')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--input word=VALUE'),
  });
  expect((await run('list', 'tools', '--input', 'word=made-up-word')).status).toBe(0);
  const variables = passed(await run('env', '--json', '--input', 'word=made-up-word'));
  expect(variables).toMatchObject({ FROM: 'mine', ASKED: '[masked:word]', HERE: 'shop', FILED: 'yes' });
  expect(variables).not.toHaveProperty('TERM');
  expect(variables).not.toHaveProperty('MINE');
  expect((await porthole(['env', '--config', config, '--server', 'x'])).stderr).toContain('There are: shop.');
});

test('pasting a config again gives back the secrets that were forgotten without a keyring', async () => {
  const machine = scratchMachine();
  const mcpServers = { one: { command: 'node', env: { A_TOKEN: 'made-up-1234' } } };
  const source = { text: JSON.stringify({ mcpServers }) };
  const offered = async (workspace) => (await previewImport(workspace, source))[0].servers[0];
  const first = openWorkspace({ machine });
  const [id] = await importServers(first, source, [(await offered(first)).key]);
  await first.close();

  const second = openWorkspace({ machine });
  await second.server(id);
  const { key, state, changes } = await offered(second);
  expect([state, changes.map(({ before }) => before)]).toEqual([
    'changed',
    ['${secret:A_TOKEN}, whose secret is gone'],
  ]);
  expect(await importServers(second, source, [key])).toEqual([id]);
  expect(second.services.secrets.get(id, 'A_TOKEN')).toBe('made-up-1234');
  expect((await offered(second)).state).toBe('imported');
});
