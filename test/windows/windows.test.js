// What only Windows does. These run on Windows itself, or under Wine by `npm run test:windows`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import net from 'node:net';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { audit, call, RUNTIMES } from '../support/audit.js';
import { porthole } from '../support/cli.js';
import { connectAsHost, writeConfig } from '../support/configs.js';
import { listenOnLoopback } from '../support/mock-http.js';
import { root, scratchEnvironment, serverScript } from '../support/paths.js';
import { contentOf, isRunning, scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf, reporter } from '../support/servers.js';

const launcherOf = (home, script) => writeFile(home, 'my tools/shop.cmd', `@"${process.execPath}" "${script}" %*\r\n`);

async function report(args, options) {
  const { stdout, stderr } = await porthole(['call', 'report', ...args], options);
  return stdout ? JSON.parse(stdout) : expect.fail(stderr);
}

async function throughLauncher(args) {
  const home = scratchFolder();
  const PATH = dirname(launcherOf(home, serverScript('reporter.js')));
  return (await report(['--', 'shop', ...args], { home, env: { PATH } })).args;
}

test('a .cmd launcher is found by its bare name in a folder with a space, and passes each argument whole', async () => {
  const args = ['my dir', 'a&b', 'x|y', '^', '<in>', 'end\\', '', '!PATH!', '{"k":"a b"}'];
  expect(await throughLauncher(args)).toEqual(args);
});

test('a percent sign passes a .cmd launcher unexpanded', async () => {
  const args = ['%PATH%', 'https://shop.test/a%20b%20c'];
  expect(await throughLauncher(args)).toEqual(args);
});

test.each(['defaults', 'empty', 'inherit'])('from the base %s, the variables shown are those given', async (base) => {
  const options = { home: scratchFolder(), env: { CLOUD_SECRET: 'made-up-cloud-secret', Colour: 'red' } };
  const target = ['--env-base', base, '--env', 'COLOUR=blue', ...commandOf(reporter())];
  const { env } = await report(target, options);
  const { variables } = (await porthole(['env', '--json', ...target], options)).json();
  // Wine adds variables of its own to every process.
  const names = (all) =>
    all
      .map((name) => name.toUpperCase())
      .filter((name) => !name.startsWith('WINE'))
      .toSorted();
  expect(names(Object.keys(env))).toEqual(names(variables.filter(({ passed }) => passed).map(({ name }) => name)));
  expect([env.COLOUR, env.Colour, 'CLOUD_SECRET' in env]).toEqual(['blue', undefined, base === 'inherit']);
});

test("a tap that is added to Claude's config records a server behind a launcher, and comes out again", async () => {
  const home = scratchFolder();
  const shop = { command: launcherOf(home, serverScript('reporter.js')), args: ['a b', 'c&d'] };
  const file = writeConfig(home, 'AppData/Roaming/Claude/claude_desktop_config.json', { shop });
  const before = readFileSync(file, 'utf8');
  await porthole(['add-tap', '--server', 'shop', '--yes'], { home });
  const host = await connectAsHost(JSON.parse(readFileSync(file, 'utf8')).mcpServers.shop);
  expect(JSON.parse((await host.callTool({ name: 'report' })).content[0].text).args).toEqual(shop.args);
  await host.close();
  expect(contentOf(join(home, 'data', 'captures'))).toContain('"tool":"report"');
  await porthole(['remove-tap', '--server', 'shop', '--yes'], { home });
  expect(readFileSync(file, 'utf8')).toBe(before);
});

test("a secret that Python's asyncio sends in clear is seen", async () => {
  const port = await listenOnLoopback(net.createServer((socket) => socket.on('error', () => {}).resume()));
  const { found } = await audit([...call('leak', { route: 'asyncio-plain', port }), ...RUNTIMES.Python]);
  expect(found('sent')).toMatchObject([{ variable: 'MADE_UP_TOKEN', message: expect.stringContaining(`:${port}`) }]);
});

/** It never answers and never leaves. It notes its id in the folder that it starts in. */
function stubbornServer(home) {
  const source = "require('fs').writeFileSync('pid', String(process.pid)); setInterval(() => {}, 1000)";
  return writeFile(home, 'stubborn.cjs', source);
}

async function startAndKill(args, home, env) {
  const cli = spawn(process.execPath, [join(root, 'dist', 'porthole.cjs'), ...args], {
    cwd: home,
    env: scratchEnvironment(home, env),
    stdio: 'ignore',
  });
  const pid = () => existsSync(join(home, 'pid')) && Number(readFileSync(join(home, 'pid'), 'utf8'));
  await expect.poll(pid).toBeGreaterThan(0);
  cli.kill();
  await once(cli, 'exit');
  return pid();
}

test('when Porthole is killed, the server behind a launcher ends', async () => {
  const home = scratchFolder();
  const pid = await startAndKill(['list', 'tools', '--', launcherOf(home, stubbornServer(home))], home);
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("when an audit is killed, its server ends and the watchdog removes the audit's folder", async () => {
  const [home, TEMP] = [scratchFolder(), scratchFolder()];
  const pid = await startAndKill(['audit', '--unconfined', '--', process.execPath, stubbornServer(home)], home, {
    TEMP,
  });
  expect(readdirSync(TEMP)).not.toEqual([]);
  await expect.poll(() => [isRunning(pid), readdirSync(TEMP)]).toEqual([false, []]);
});
