import { lstatSync, readdirSync, readFileSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { entryId, planTap, planUntap } from '../../electron/hosts/tapping.ts';
import { readConfigFile } from '../../electron/hosts/configs/locations.ts';
import { porthole } from '../support/cli.js';
import { connectAsHost, entryOf, EXPECTED, sample, writeConfig } from '../support/configs.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';
import { reporter } from '../support/servers.js';

const machine = { platform: 'linux', cwd: '/', variables: { HOME: '/home/u' } };
const installation = { machine, dataFolder: '/data', programFolder: '/porthole/dist' };
const serversIn = async (file) => (await readConfigFile({ file })).servers;

const LAYOUTS = {
  'bare.json': '{"mcpServers":{"a":{"command":"b"},"c":{"args":[],"command":"d"},"e":{"command":"f","args":null}}}',
  'comments.jsonc': `{ "servers": {
  "a": {
    "command": "\\u0062", // why b
    "env": {}
  },
  "c": {
    "command": "d",
    "args": [ // first
      "e", /* second */
      "f",
    ]
  },
  "g": {
    "command": "h" // last
  }
} }`,
  'forms.toml': `[mcp_servers]
a = { command = 'b' }
c.command = "d" # why d
[mcp_servers.e]
command = """f"""
args = [
  # first
  'g',
]
[mcp_servers.h]
command = "i"`,
  'forms.yaml': `extensions:
  a:
    type: stdio
    cmd: b # why b
  c:
    type: stdio
    cmd: 'd'
    args:
    - e # first
    - f
  g: { type: stdio, cmd: h }
  i:
    args:
    type: stdio
    cmd: j
  k:
    type: stdio
    cmd: l
    args: []
`,
};
const samples = Object.keys(EXPECTED).filter((name) => name !== 'registry-server.json');
const texts = [...samples.map((name) => [name, sample(name)]), ...Object.entries(LAYOUTS)];

const WINDOWS_APP = 'C:\\Users\\Ann Lee\\AppData\\Local\\Programs\\Porthole\\Porthole.exe';

function asWindowsApp() {
  const { execPath } = process;
  process.execPath = WINDOWS_APP;
  process.versions.electron = '45.0.0';
  onTestFinished(() => {
    process.execPath = execPath;
    delete process.versions.electron;
  });
  return { ...installation, machine: { ...machine, platform: 'win32' } };
}

test("on Windows the app's tap names its executable, with no cmd.exe to read the server's arguments", async () => {
  const args = ['https://shop.test/?a=1&b=2', '%PATH%'];
  const file = writeConfig(scratchFolder(), 'mcp.json', { shop: { command: 'node', args, env: { A: 'b' } } });
  await (await planTap((await serversIn(file))[0], asWindowsApp())).apply();
  const { shop } = JSON.parse(readFileSync(file, 'utf8')).mcpServers;
  expect([shop.command, shop.args.slice(-3), shop.env]).toEqual([
    WINDOWS_APP,
    ['node', ...args],
    { A: 'b', ELECTRON_RUN_AS_NODE: '1' },
  ]);
  expect((await serversIn(file))[0].variables).toEqual([{ name: 'A', value: 'b' }]);
});

const taps = texts.flatMap(([name, text]) => ['Node', 'the Windows app'].map((tapper) => [name, tapper, text]));

test.each(taps)('%s: every server is tapped by %s, and untapped to the same bytes', async (name, tapper, original) => {
  const from = tapper === 'Node' ? installation : asWindowsApp();
  for (const text of [original, `\ufeff${original.replace('\ufeff', '').replace(/\r?\n/g, '\r\n')}`]) {
    const file = writeFile(scratchFolder(), name, text);
    const places = (await serversIn(file)).flatMap(({ endpoint }, at) => (endpoint.startsWith('$') ? [] : at));
    expect(places).not.toEqual([]);
    for (const at of places) {
      const change = await planTap((await serversIn(file))[at], from);
      expect(JSON.stringify(change.shown)).not.toContain('fake-value');
      await change.apply();
      expect((await serversIn(file))[at].tapped).toBe(true);
    }
    const tapped = readFileSync(file, 'utf8');
    for (const comment of text.match(/(?<!:)\/\/ .*|# .*|\/\* .*?\*\//g) ?? []) expect(tapped).toContain(comment);
    if (text !== original) expect(tapped).not.toMatch(/[^\r]\n/);
    // In the order of tapping, so that no backup can simply be put back.
    for (const at of places) await (await planUntap((await serversIn(file))[at], machine)).apply();
    expect(readFileSync(file, 'utf8')).toBe(text);
  }
});

test('add-tap shows its diff first, makes a backup, and gives an entry that a host can run', async () => {
  const home = scratchFolder();
  const real = writeConfig(home, 'dotfiles/mcp.json', {
    shop: entryOf(reporter(), { env: { A_TOKEN: 'made-up-1234' } }),
  });
  const file = join(home, '.claude.json');
  symlinkSync(real, file);
  const before = readFileSync(file, 'utf8');
  const run = (...args) => porthole([...args, '--server', 'shop'], { home });
  expect((await run('add-tap')).stdout).toMatch(/^ +\+ +"tap",$/m);
  expect(readFileSync(file, 'utf8')).toBe(before);

  const [backup] = /(?<=was: ).*/.exec((await run('add-tap', '--yes')).stderr);
  expect(readFileSync(backup, 'utf8')).toBe(before);
  expect([lstatSync(file).isSymbolicLink(), statSync(file).mode & 0o777, statSync(backup).mode & 0o777]).toEqual([
    true,
    0o600,
    0o600,
  ]);
  expect((await run('add-tap', '--yes')).stderr).toContain('tapped already');
  const client = await connectAsHost(JSON.parse(readFileSync(file, 'utf8')).mcpServers.shop);
  expect((await client.listTools()).tools).toHaveLength(3);
  await client.close();
  expect(readdirSync(join(home, 'data', 'captures'))).toEqual([expect.stringContaining('shop-tapped-in-Claude-Code')]);

  const edit = (text) => text.replace('{', '{ "theme": "dark",');
  writeFileSync(file, edit(readFileSync(file, 'utf8')));
  await run('remove-tap', '--yes');
  expect(readFileSync(file, 'utf8')).toBe(edit(before));
});

test('an entry that shares its words with another is refused, and so is a file that changed meanwhile', async () => {
  const shared = 'extensions:\n  a: &a\n    type: stdio\n    cmd: b\n  c:\n    <<: *a\n';
  const file = writeFile(scratchFolder(), 'config.yaml', shared);
  for (const server of await serversIn(file))
    await expect(planTap(server, installation)).rejects.toThrow('cannot be changed safely');
  writeFileSync(file, LAYOUTS['forms.yaml']);
  const change = await planTap((await serversIn(file))[0], installation);
  writeFileSync(file, shared);
  await expect(change.apply()).rejects.toThrow('just changed it');
  expect(readFileSync(file, 'utf8')).toBe(shared);
});

const WEB = { type: 'http', url: 'http://shop.example/mcp', headers: { Authorization: 'Bearer made-up-1234' } };

test("import and the audit see the server's own address behind an HTTP tap", async () => {
  const home = scratchFolder();
  const file = writeConfig(home, 'shop/.mcp.json', { web: WEB });
  const run = (...args) => porthole(args, { home });
  const audit = async () => JSON.parse((await run('audit', '--config', file, '--format', 'json')).stdout);
  await run('import', file);
  const [saved, { findings }] = [contentOf(join(home, 'data', 'servers')), await audit()];
  expect(saved).toContain(WEB.url);
  expect(findings.map(({ rule }) => rule)).toContain('cleartext');
  await (await planTap((await serversIn(file))[0], installation)).apply();
  expect(readFileSync(file, 'utf8')).not.toContain(WEB.url);
  expect((await run('import', file)).status).toBe(0);
  expect(contentOf(join(home, 'data', 'servers'))).toBe(saved);
  expect(await audit()).toMatchObject({ findings, servers: [{ tapped: true, launch: WEB.url }] });
});

test('a local address is no tap, and a tap whose backup is damaged is no server', async () => {
  const file = writeConfig(scratchFolder(), '.mcp.json', { web: WEB });
  const change = await planTap((await serversIn(file))[0], installation);
  await change.apply();
  const tapped = readFileSync(file, 'utf8');
  writeFileSync(file, tapped.replace(/:2\d{4}/, ':3001'));
  expect(await serversIn(file)).toMatchObject([{ tapped: false, endpoint: 'http://127.0.0.1:3001/mcp' }]);
  writeFileSync(file, tapped);
  writeFileSync(change.shown.backup, '');
  expect(await readConfigFile({ file })).toMatchObject({
    servers: [],
    problems: [{ server: 'web', message: expect.stringContaining("no longer has the server's own address") }],
  });
});

test.each([
  ['its folder is renamed', 'shop/.mcp.json', 'moved/.mcp.json'],
  ['it was added through a link to the folder', 'linked/.mcp.json', 'shop/.mcp.json'],
  ['it was added through a link to the file', 'link.json', 'shop/.mcp.json'],
  ['it is reached through a link to the file', 'shop/.mcp.json', 'link.json'],
])('a tap is known and removed when %s', async (_, added, removed) => {
  const home = scratchFolder();
  const real = writeConfig(home, 'shop/.mcp.json', { web: WEB, local: { command: 'a' } });
  const before = readFileSync(real, 'utf8');
  symlinkSync(join(home, 'shop'), join(home, 'linked'));
  symlinkSync(real, join(home, 'link.json'));
  const entry = async (name, at) => (await serversIn(join(home, name)))[at];
  const id = entryId(await entry(added, 1));
  for (const at of [0, 1]) await (await planTap(await entry(added, at), installation)).apply();
  if (removed.startsWith('moved')) renameSync(join(home, 'shop'), join(home, 'moved'));
  expect(entryId(await entry(removed, 1))).toBe(id);
  await expect(planTap(await entry(removed, 0), installation)).rejects.toThrow('tapped already');
  for (const at of [0, 1]) await (await planUntap(await entry(removed, at), machine)).apply();
  expect(readFileSync(join(home, removed), 'utf8')).toBe(before);
});

test.each([
  ['env = { API_KEY = "made-up" }', 'env = { API_KEY = "[masked:secret]" }'],
  ['API_KEY: made-up', 'API_KEY: [masked:secret]'],
  ['{ A: b, DB_PASSWORD: made up,#1, C: ${C} }', '{ A: b, DB_PASSWORD: [masked:secret], C: ${C} }'],
  ["TOKEN = '${T}', SECRET = 'made-up'", "TOKEN = '${T}', SECRET = '[masked:secret]'"],
  ['"env": { "A": "b", "TOKEN": "made\\"up" }', '"env": { "A": "b", "TOKEN": "[masked:secret]" }'],
  ['args = ["--token", "made-up", "-v"]', 'args = ["--token", "[masked:secret]", "-v"]'],
  ['shop --api-key made-up ${DIR}', 'shop --api-key [masked:secret] ${DIR}'],
  ['api_keys = ["made-up", "made-too"]', 'api_keys = [[masked:secret]]'],
  ['"Authorization: Bearer made-up"', '"Authorization: Bearer [masked:secret]"'],
  ['- --token\n- made-up', '- --token\n- [masked:secret]'],
  ['API_KEY: >-\n  made-up', 'API_KEY: >-\n  [masked:secret]'],
  ['the old one was madeUpOldKey12345', 'the old one was [masked:secret]'],
  ['auth:\n  type: oauth', 'auth:\n  type: oauth'],
  ['TOKEN_URL = "https://shop.example/t", see page 2', 'TOKEN_URL = "https://shop.example/t", see page 2'],
])('the diff shows the comment %j as %j', async (comment, masked) => {
  for (const [name, mark, layout] of [
    ['config.toml', '#', '[mcp_servers.a]\nargs = []\ncommand = "b" @\n'],
    ['config.toml', '#', '[mcp_servers.a]\nargs = []\ncommand = "b"\n@\n'],
    ['config.yaml', '  #', 'extensions:\n  a:\n    type: stdio\n@\n    cmd: b\n'],
    ['mcp.json', '//', '{ "servers": { "a": {\n@\n"command": "b" } } }'],
  ]) {
    const commented = (text) => text.split('\n').map((line) => `${mark} ${line}`);
    const file = writeFile(scratchFolder(), name, layout.replace('@', commented(comment).join('\n')));
    const { diff } = (await planTap((await serversIn(file))[0], installation)).shown;
    const shown = diff.map(({ text }) => text).join('\n');
    expect(shown).not.toContain('made');
    for (const line of commented(masked)) expect(shown).toContain(line);
  }
});
