import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { electronBinary } from '../../build/electron-runtime.js';
import { newProfile, ProfileStore } from '../../electron/storage/profile-store.ts';
import { startAttachable } from '../support/attaching.js';
import { startPorthole } from '../support/cli.js';
import { root, scratchEnvironment } from '../support/paths.js';
import { descendantsOf } from '../support/processes.js';
import { isRunning, scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf, reporter, scripted } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

/** A server that, like its child, outlives its input and ignores SIGTERM. */
function stubborn() {
  const file = writeFile(scratchFolder(), 'pids', '');
  const behave = ({ load }, path) => {
    const stay = "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000);";
    const child = load('node:child_process').spawn(process.execPath, ['-e', stay]);
    process.on('SIGTERM', () => {});
    load('node:fs').writeFileSync(path, `${process.pid} ${child.pid}`);
    return { 'tools/call': () => {} };
  };
  const pids = async () => {
    await expect.poll(() => readFileSync(file, 'utf8')).toMatch(/\d \d/);
    return readFileSync(file, 'utf8').split(' ').map(Number);
  };
  return { server: commandOf(scripted(behave, file)), pids };
}

test('a crashed page comes back with its connection and its log', async () => {
  const home = scratchFolder();
  const { child, attach } = await startAttachable(electronBinary(), [root, 'open', '--demo'], {
    cwd: home,
    env: scratchEnvironment(home),
  });
  const before = await attach();
  await before.page.getByLabel('text', { exact: true }).fill('before the crash');
  await before.page.getByRole('button', { name: 'Run', exact: true }).click();
  await expectSoon(before.page.getByRole('region', { name: 'Result' })).toContainText('before the crash');
  const pid = await before.page.getByText(/^pid \d+$/).textContent();
  const renderer = await before.rendererPid();
  void before.leave();
  const earlier = descendantsOf(child.pid);
  process.kill(renderer, 'SIGKILL');
  await expect.poll(() => descendantsOf(child.pid).some((each) => !earlier.includes(each))).toBe(true);
  const { page } = await attach();
  await expectSoon(page.locator('main')).toContainText(new RegExp(`Connected.*${pid}.*echo text=before the crash`));
});

test('neither a killed app nor a killed command leaves its server running', async () => {
  const [ofApp, ofCommand] = [stubborn(), stubborn()];
  const ui = await openApp(['open', ...ofApp.server]);
  const command = startPorthole(['call', 'act', '--capture', 'c.jsonl', ...ofCommand.server]);
  const pids = [...(await ofApp.pids()), ...(await ofCommand.pids())];
  await ui.status('Connected');
  command.child.kill('SIGKILL');
  ui.app.process().kill('SIGKILL');
  await once(ui.app.process(), 'exit');
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});

test('servers saved by another process appear, and are not lost to the window saving its own', async () => {
  const ui = await openApp();
  const store = new ProfileStore(join(ui.home, 'data'), expect.unreachable);
  const others = Array.from({ length: 20 }, (_, index) => newProfile({ ...reporter(), name: `other ${index}` }));
  const adding = ui.add(reporter(), 'Add without starting');
  for (const profile of others) store.write(profile);
  await adding;
  store.write({ ...others[0], name: 'renamed elsewhere' });
  await expectSoon(ui.button(/other \d+/)).toHaveCount(19);
  await ui.press(/renamed elsewhere/);
  await ui.tab('Environment');
  await ui.press('Empty');
  await expect
    .poll(() => store.readAll().find(({ id }) => id === others[0].id))
    .toMatchObject({ name: 'renamed elsewhere', environment: { base: 'empty' } });
  expect(store.readAll()).toHaveLength(21);
});

test("the window's place is remembered, and a damaged settings file is reported and kept", async () => {
  const home = scratchFolder();
  writeFile(home, 'data/placement/window.json', '{"format":1,"bou');
  const first = await openApp([], { home });
  await expectSoon(first.page.getByText(/window\.json was skipped/)).toBeVisible();
  const bounds = { x: 40, y: 60, width: 1100, height: 700 };
  const boundsIn = ({ app }) => app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds());
  await first.app.evaluate(({ BrowserWindow }, wanted) => BrowserWindow.getAllWindows()[0].setBounds(wanted), bounds);
  await expect.poll(() => boundsIn(first)).toEqual(bounds);
  await first.quit();
  const folder = join(home, 'data', 'placement');
  expect(
    readFileSync(
      join(
        folder,
        readdirSync(folder).find((name) => name.includes('damaged')),
      ),
      'utf8',
    ),
  ).toBe('{"format":1,"bou');
  expect(await boundsIn(await openApp([], { home }))).toEqual(bounds);
});

test('a fault in the main process is shown, masked, and the connection lives on', async () => {
  const secret = 'made-up-7731-secret';
  const ui = await openApp(['open', '--demo'], { env: { API_TOKEN: secret } });
  await ui.status('Connected');
  await ui.app.evaluate((_, text) => void setTimeout(() => Promise.reject(new Error(`stumbled on ${text}`))), secret);
  await expectSoon(ui.page.getByText(/stumbled on/)).toHaveText(/stumbled on •••• API_TOKEN$/);
  await ui.run('echo', { text: 'still here' });
  await expectSoon(ui.result).toContainText('still here');
});

test('the window opens where a file of format 1 puts it', async () => {
  const home = scratchFolder();
  cpSync(join(root, 'test/fixtures/format-1/placement'), join(home, 'data/placement'), { recursive: true });
  const { app } = await openApp([], { home });
  const bounds = await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds());
  expect(bounds).toEqual({ x: 30, y: 50, width: 1200, height: 760 });
});
