import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { unpinnedPackage } from '../../electron/hosts/unpinned.ts';
import { porthole } from '../support/cli.js';
import { writeConfig } from '../support/configs.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf, scripted } from '../support/servers.js';

const env = { SHOP_TOKEN: 'made-up-1111', DB_PASSWORD: 'made-up-2222', PLAIN: 'x' };

function machine() {
  const home = scratchFolder();
  const touch = { command: 'touch', args: [join(home, 'started')] };
  writeConfig(home, '.claude.json', { everything: { ...touch, env: { T: '${SHOP_TOKEN}' } } });
  writeFile(home, '.codex/config.toml', '[mcp_servers.listed]\ncommand = "a"\nenv_vars = ["DB_PASSWORD"]', 0o600);
  writeConfig(home, '.config/zed/settings.json', { off: { ...touch, enabled: false } }, 'context_servers');
  const careless = writeConfig(home, '.cursor/mcp.json', {
    careless: {
      command: 'npx',
      args: ['-y', 'shop@latest', '--api-key', 'made-up-3333'],
      env: { A_TOKEN: 'made-up-4444' },
    },
    remote: { url: 'http://shop.example/mcp', headers: { Authorization: 'Bearer ${env:UNSET}' } },
    nearby: { url: 'http://localhost:1/mcp', headers: { Authorization: 'Bearer ${env:UNSET}' } },
    broken: { command: [] },
  });
  chmodSync(careless, 0o644);
  return { home, careless, run: (...args) => porthole(['audit', ...args], { home, env }) };
}

test('every configured server is judged under its own host, and none is started', async () => {
  const { home, careless, run } = machine();
  const result = await run('--machine', '--json');
  const { servers, findings } = result.json();
  expect(result.status).toBe(1);
  expect(servers.map(({ name, inherits, given }) => [name, inherits, given])).toEqual([
    ['everything', ['DB_PASSWORD'], ['SHOP_TOKEN']],
    ['careless', null, []],
    ['remote', [], []],
    ['nearby', [], []],
    ['off', ['DB_PASSWORD', 'SHOP_TOKEN'], []],
    ['listed', [], ['DB_PASSWORD']],
  ]);
  expect(findings.map(({ server, rule, level, variable }) => [server, level, rule, variable].join(' ').trim())).toEqual(
    [
      'everything warning exposed DB_PASSWORD',
      'warning unreadable',
      'careless warning plaintext api-key',
      'careless warning plaintext A_TOKEN',
      'careless warning argument api-key',
      'careless warning unpinned',
      'careless error readable',
      'remote error cleartext',
      'remote note readable',
      'nearby note readable',
      'off note exposed DB_PASSWORD',
      'off note exposed SHOP_TOKEN',
    ],
  );
  expect(findings[2]).toMatchObject({ file: careless, line: 3 });
  expect(existsSync(join(home, 'started'))).toBe(false);
});

test('each format names the findings without their secrets, and serves as a baseline', async () => {
  const { home, careless, run } = machine();
  for (const format of ['text', 'json', 'sarif', 'html']) {
    const { stdout } = await run('--config', careless, '--format', format);
    expect(stdout).toContain('shop@latest has no exact version');
    expect(stdout).not.toMatch(/made-up|everything/);
    if (format === 'sarif')
      expect((await run('--config', careless, '--baseline', writeFile(home, 'old.sarif', stdout))).status).toBe(0);
  }
  expect(await porthole(['audit', '--machine'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('0 servers'),
  });
  expect((await run('--config', careless, '--env-base', 'zed', '--json')).json().servers[0].inherits).toHaveLength(2);
  expect(await run('--config', 'none.json')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('does not exist'),
  });
});

test.each([
  ['npx -y @a/b', '@a/b'],
  ['npx -y @a/b@^1.2.3', '@a/b@^1.2.3'],
  ['npx -y @a/b@1.2.3 c'],
  ['npx --package=b@1.2.3 c'],
  ['npx ./local'],
  ['cmd /c C:\\node\\npx.cmd -y b', 'b'],
  ['pnpm dlx b', 'b'],
  ['uvx --python 3.12 b', 'b'],
  ['uvx --from b==1.0 c'],
  ['docker run -i --rm -e A --name x host:5000/b', 'host:5000/b'],
  ['docker run -i --rm b:latest', 'b:latest'],
  ['docker run -i --rm -v a:b b:1.2'],
  ['node b.js'],
])('unpinned in %s: %s', (line, found) => expect(unpinnedPackage(line.split(' '))).toBe(found));

test('a server is exported with the least environment that an audit found', async () => {
  const home = scratchFolder();
  const target = commandOf(scripted(() => (process.env.SHOP_TOKEN ? {} : process.exit(1))));
  const run = (...args) => porthole([...args, ...target], { home, env });
  const report = writeFile(home, 'least.json', (await run('audit', '--least', '--json')).stdout);
  const { stdout, stderr } = await run('export', 'cursor', '--name', 'shop', '--least-from', report);
  expect(JSON.parse(stdout).mcpServers.shop.env).toEqual({ SHOP_TOKEN: '${env:SHOP_TOKEN}' });
  expect(stderr).toContain(join(home, '.cursor', 'mcp.json'));
});

test('a secret of yours that stands where no rule expects one is exported as a reference too', async () => {
  const { stdout } = await porthole(['export', 'cursor', '--', 'shop', env.SHOP_TOKEN], { env });
  expect(JSON.parse(stdout).mcpServers.shop.args).toEqual(['${env:SHOP_TOKEN}']);
});

test('a copy of one of your secrets, and a secret in a field that is not imported, are found and never shown', async () => {
  const home = scratchFolder();
  writeConfig(home, '.cursor/mcp.json', {
    shop: { command: 'shop', args: [env.SHOP_TOKEN] },
    remote: { url: 'https://shop.example/mcp', auth: { CLIENT_ID: 'a', CLIENT_SECRET: 'made-up-3333' } },
  });
  const run = async (...args) => (await porthole(args, { home, env })).stdout;
  const report = await run('audit', '--machine', '--json');
  expect(JSON.parse(report).findings.map(({ rule, variable }) => `${rule} ${variable}`)).toEqual([
    'plaintext SHOP_TOKEN',
    'argument SHOP_TOKEN',
    'plaintext CLIENT_SECRET',
  ]);
  const shown = [report, await run('import', '--machine', '--json'), await run('add-tap', '--server', 'shop')];
  expect(shown.filter((text) => !text.includes('SHOP_TOKEN'))).toEqual([]);
  expect(shown.join() + contentOf(join(home, 'data'))).not.toContain('made-up');
});
