import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { porthole } from '../support/cli.js';
import { connectAsHost, entryOf, writeConfig } from '../support/configs.js';
import { root } from '../support/paths.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { scripted } from '../support/servers.js';

const noise = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`NOISE_${at}`, `${at}`]));
const needing = (...names) =>
  scripted((_, needed) => {
    const missing = needed.find((name) => !process.env[name]);
    return missing ? (console.error(`${missing} is required`), process.exit(1)) : {};
  }, names);
const entryIn = (file) => JSON.parse(readFileSync(file, 'utf8')).mcpServers.shop;

/** Has a tap record a start in `cwd`, which fails or not. */
async function tapOnce(run, file, cwd) {
  await run('add-tap', '--yes');
  await connectAsHost({ ...entryIn(file), cwd }).then((client) => client.close(), Boolean);
  await run('remove-tap', '--yes');
}

function machine(env) {
  const home = scratchFolder();
  const run = (...args) => porthole([...args, '--server', 'shop'], { home, env: { ...noise, ...env } });
  return { home, run, why: async (...args) => (await run('why', '--json', ...args)).json() };
}

test('missing variables are found under a modelled rule, and the secret one is passed by name', async () => {
  const { home, run, why } = machine({ SHOP_TOKEN: 'made-up-1234', SHOP_REGION: 'eu', OTHER_TOKEN: 'made-up-5678' });
  const { command, arguments: args } = needing('SHOP_TOKEN', 'SHOP_REGION');
  const before = `# Mine\n[mcp_servers.shop]\ncommand = "${command}" # node\nargs = ["${args[0]}"]\n`;
  const file = writeFile(home, '.codex/config.toml', before);
  const shown = await run('why');
  expect(shown).toMatchObject({ status: 1, stdout: expect.stringContaining('Codex CLI does not pass SHOP_TOKEN') });
  expect(shown.stdout).toContain('SHOP_TOKEN is required');
  expect(shown.stdout).not.toContain('made-up');
  expect(readFileSync(file, 'utf8')).toBe(before);

  expect((await why('--yes')).causes.map(({ variable }) => variable)).toEqual(['SHOP_REGION', 'SHOP_TOKEN']);
  expect(readFileSync(file, 'utf8')).toBe(
    `# Mine\n[mcp_servers.shop]\ncommand = "${command}" # node\nenv_vars = ["SHOP_TOKEN"]\nargs = ["${args[0]}"]\nenv = { SHOP_REGION = "eu" }\n`,
  );
  expect((await run('why')).status).toBe(0);
});

test.each([
  ['its command', (script) => ({ command: 'node', args: [script] }), { command: process.execPath }],
  [
    'what its command runs',
    (script) => ({ command: '/bin/sh', args: ['-c', `exec node ${script}`] }),
    { env: { PATH: expect.stringMatching(`^${dirname(process.execPath)}:[^:]*/old$`) } },
  ],
])("another node on a tapped host's PATH is found, when it is %s", async (_, entry, mended) => {
  const { home, run, why } = machine();
  const old = writeFile(home, 'old/node', '#!/bin/sh\necho "SyntaxError: too old" >&2; exit 1', 0o755);
  const file = writeConfig(home, '.config/Claude/claude_desktop_config.json', { shop: entry(scripted().arguments[0]) });
  const startInHost = ({ env, ...rest } = entryIn(file)) =>
    connectAsHost({ ...rest, cwd: home, env: { PATH: dirname(old), ...env } });
  expect(await run('why')).toMatchObject({ status: 2, stderr: expect.stringContaining('add-tap') });
  await run('add-tap', '--yes');
  await expect(startInHost()).rejects.toThrow();

  const diagnosis = await why('--yes');
  expect(diagnosis).toMatchObject({ tapped: true, outcome: 'host fails', causes: [{ variable: 'PATH' }] });
  expect(diagnosis.hostProblem.evidence).toContain('too old');
  if (mended.command)
    expect([diagnosis.host.executable, diagnosis.terminal.executable]).toEqual([old, process.execPath]);
  expect((await why()).outcome).toBe('both work');
  await run('remove-tap', '--yes');
  expect(entryIn(file)).toMatchObject(mended);
  expect((await (await startInHost()).listTools()).tools).toHaveLength(1);
});

test.each([
  ['.claude.json', 'a whole path', (script) => ({ args: [script] })],
  ['.gemini/settings.json', 'a folder', (script) => ({ args: [basename(script)], cwd: dirname(script) })],
])('a relative path in %s is mended with %s', async (place, _, mended) => {
  const { home, run, why } = machine();
  const [script] = scripted().arguments;
  const file = writeConfig(home, place, { shop: { command: 'node', args: [basename(script)] } });
  // The host's folder is not known yet, so it is not blamed.
  expect(await why('--cwd', dirname(script))).toMatchObject({ outcome: 'both work', causes: [] });
  await tapOnce(run, file, home);
  expect(await why('--cwd', dirname(script), '--yes')).toMatchObject({
    causes: [{ kind: 'folder' }],
    host: { cwd: home },
  });
  expect(entryIn(file)).toEqual({ command: 'node', ...mended(script) });
  expect((await (await connectAsHost(entryIn(file))).listTools()).tools).toHaveLength(1);
});

test('a tool that reads a relative path is found through its call, and gets its folder through sh', async () => {
  const { home, why } = machine();
  const folder = dirname(writeFile(scratchFolder(), 'data.txt', ''));
  const server = scripted(({ load, reply }) => ({
    'tools/call': ({ id }) => reply(id, { content: [], isError: !load('node:fs').existsSync('data.txt') }),
  }));
  const file = writeConfig(home, '.mcp.json', { shop: entryOf(server) });
  expect((await why('--cwd', folder)).outcome).toBe('both work');
  expect((await why('--cwd', folder, '--call', 'act', '--yes')).causes).toMatchObject([{ kind: 'folder' }]);
  expect((await (await connectAsHost(entryIn(file))).callTool({ name: 'act' })).isError).toBe(false);
});

test('a dry run starts nothing, and real secrets are given only when asked for', async () => {
  const { home, why } = machine({ SHOP_TOKEN: 'made-up-1234' });
  const mark = join(home, 'started');
  const server = scripted(({ load }, path) => {
    load('node:fs').appendFileSync(path, `${process.env.SHOP_TOKEN}\n`);
    return process.env.SHOP_TOKEN === 'made-up-1234' ? {} : process.exit(1);
  }, mark);
  const file = writeConfig(home, '.gemini/settings.json', { shop: entryOf(server) });
  expect((await why('--dry-run')).variables).toContainEqual({
    name: 'SHOP_TOKEN',
    host: null,
    terminal: '[masked:SHOP_TOKEN]',
  });
  expect(existsSync(mark)).toBe(false);
  expect(await why()).toMatchObject({
    outcome: 'both fail',
    advice: [expect.anything(), expect.stringContaining('SHOP_TOKEN')],
  });
  expect(readFileSync(mark, 'utf8')).not.toContain('made-up');
  await why('--real-secrets', '--yes');
  expect(entryIn(file).env).toEqual({ SHOP_TOKEN: '${SHOP_TOKEN}' });
});

test('a reference that the host passed on as text is seen as that, and not taken for the secret', async () => {
  const { home, run, why } = machine({ SHOP_TOKEN: 'made-up-1234' });
  const server = scripted(() => (process.env.SHOP_TOKEN.startsWith('$') ? process.exit(1) : {}));
  const shop = entryOf(server, { env: { SHOP_TOKEN: '${SHOP_TOKEN}' } });
  const file = writeConfig(home, '.config/Claude/claude_desktop_config.json', { shop });
  await run('add-tap', '--yes');
  await expect(connectAsHost(entryIn(file))).rejects.toThrow();
  const { causes, advice, mend } = await why();
  expect(causes[0].explanation).toContain('SHOP_TOKEN is "${SHOP_TOKEN}" in Claude Desktop');
  expect([advice[0], mend]).toEqual([expect.stringContaining('writes no secret'), undefined]);
});

test('a tap of format 1 is compared with the terminal', async () => {
  const { home, why } = machine();
  writeConfig(home, '.cursor/mcp.json', { shop: { command: 'node', args: ['shop.js'] } });
  const comparison = await why('--dry-run', join(root, 'test', 'fixtures', 'format-1', 'shop.tap.jsonl'));
  expect(comparison).toMatchObject({
    host: { executable: null, cwd: '/' },
    terminal: { executable: process.execPath },
  });
  expect(comparison.notes.at(-1)).toContain('only the host has: HOST_TOKEN');
});

test("each host's own rule decides, and what is not known of it is never the cause", async () => {
  const { home, why } = machine({ PYTHONPATH: '/lib', SSL_CERT_FILE: '/ca.pem' });
  const python = needing('PYTHONPATH');
  writeFile(home, 's.mjs', `import ${JSON.stringify(pathToFileURL(python.arguments[0]))};`);
  writeConfig(home, '.vscode/mcp.json', { shop: { command: 'node', args: ['~/s.mjs'] } }, 'servers');
  const { command, arguments: args } = needing('PYTHONPATH', 'SSL_CERT_FILE');
  const toml = `\ufeff[mcp_servers.shop]\ncommand = "${command}"\nargs = ["${args[0]}"]\n`;
  writeFile(home, '.codex/config.toml', Buffer.from(toml, 'utf16le'));
  const [vscode, codex] = await Promise.all([why('--host', 'vscode'), why('--host', 'codex')]);
  expect(vscode).toMatchObject({ outcome: 'both work', host: { command: `node ${home}/s.mjs` } });
  expect(codex.causes).toMatchObject([{ variable: 'PYTHONPATH' }]);
  expect(codex.advice[0]).toContain('UTF-16, which Codex CLI is not known to read');
});
