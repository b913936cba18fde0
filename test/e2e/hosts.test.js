import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { porthole } from '../support/cli.js';
import { entryOf, sample, samplePath, writeConfig } from '../support/configs.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';
import { scripted } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const needing = (wanted) =>
  scripted(
    (_, names) => (Object.entries(names).every(([name, value]) => process.env[name] === value) ? {} : process.exit(1)),
    wanted,
  );

test("the first launch offers the hosts' servers; importing asks for inputs, keeps secrets and repeats nothing", async () => {
  const home = scratchFolder();
  const env = { SHOP_TOKEN: 'made-up-1234', WORD: '${input:word}' };
  const config = {
    inputs: [{ id: 'word', description: 'The word', password: true }],
    servers: { shop: entryOf(needing({ ...env, WORD: 'made-up-word' }), { env }), broken: { command: 'a', args: 1 } },
  };
  writeFile(home, '.config/Code/User/mcp.json', JSON.stringify(config, null, 2));
  const ui = await openApp([], { home });
  const dialog = ui.page.getByRole('dialog');
  await ui.press('Review 1 server…');
  await expectSoon(dialog).toContainText(/"broken": "args" must be a list.*Secrets in the config: SHOP_TOKEN/);
  await expectAccessible(ui);
  await ui.press('Import 1 server');
  await ui.status('Not connected');
  await ui.page.locator('.server-header').getByRole('button', { name: 'Connect' }).click();
  await dialog.getByLabel('word: The word').fill('made-up-word');
  await ui.press('Save and connect');
  await ui.status('Connected');

  await ui.page.getByRole('navigation').getByRole('button', { name: 'Import' }).click();
  await expectSoon(dialog).toContainText('already imported');
  await dialog.getByRole('checkbox').check();
  await ui.press('Import 1 server');
  await expectSoon(dialog).toBeHidden();
  await expectSoon(ui.page.getByRole('navigation').locator('.status-dot')).toHaveCount(1);

  await ui.press('Export this server for a host');
  await dialog.getByLabel('Host', { exact: true }).selectOption('Codex CLI');
  await expectSoon(dialog.getByLabel('Exported config')).toContainText('env_vars = [ "SHOP_TOKEN", "WORD" ]');
  await expectAccessible(ui);
  await ui.press('Copy');
  await expectSoon(dialog).toContainText('Copied.');
  const copied = await ui.app.evaluate(({ clipboard }) => clipboard.readText());
  expect(copied).toContain('[mcp_servers.shop]');
  await ui.press('Add to a config…');
  await expectSoon(dialog.getByLabel('Changes to the config')).toContainText('[mcp_servers.shop]');
  await ui.press('Change the config');
  await expectSoon(dialog).toContainText('Added to');
  expect(readFileSync(join(home, '.codex', 'config.toml'), 'utf8')).toBe(copied);
  expect(copied + (await ui.page.content()) + contentOf(join(home, 'data', 'servers'))).not.toContain('made-up');
});

test('a pasted README fragment is previewed, and the machine is audited from the sidebar', async () => {
  const home = scratchFolder();
  writeConfig(home, '.claude.json', { notes: { command: 'npx', args: ['notes'], env: { A_KEY: 'made-up-1234' } } });
  const ui = await openApp([], { home, env: { SHOP_TOKEN: 'made-up-5678' } });
  await ui.field('Command line or URL').fill(sample('readme-fragment.txt'));
  await ui.press('Preview the import');
  await ui.press('Import 1 server');
  await expectSoon(ui.page.getByText('this server needs: BOOKMARKS_TOKEN')).toBeVisible();

  await ui.press('Configs on this machine');
  await expectSoon(ui.page.getByRole('row', { name: /notes/ })).toContainText(
    /SHOP_TOKEN.*A_KEY in plain text.*unpinned notes/s,
  );
  await expectAccessible(ui);
  const report = join(home, 'reports', 'report.sarif');
  await ui.app.evaluate(({ dialog }, filePath) => void (dialog.showSaveDialog = async () => ({ filePath })), report);
  await ui.press('SARIF');
  await expectSoon(ui.page.getByText('there is no folder')).toBeVisible();
  mkdirSync(dirname(report));
  await ui.press('SARIF');
  await expectSoon(ui.page.getByText('Saved as')).toBeVisible();
  await expectSoon(ui.page.getByText('there is no folder')).toBeHidden();
  expect(JSON.parse(readFileSync(report, 'utf8')).runs[0].results).toHaveLength(3);
  expect(await ui.page.content()).not.toContain('made-up');

  await expectSoon(ui.page.getByRole('row', { name: /notes/ })).toContainText('inherits 1 secret');
  writeFile(home, 'box.env', 'BOX_KEY=made-up-9012\n');
  const args = ['run', '--env-file', join(home, 'box.env'), 'box:1'];
  const box = { command: 'docker', args, env: { BOX_TOKEN: '${env:SHOP_TOKEN}' } };
  writeConfig(home, '.cursor/mcp.json', { box, remote: { url: 'https://shop.example/mcp' } });
  await ui.press('Read again');
  await ui.press('Tap remote');
  await ui.press('Change the config');
  await expectSoon(ui.page.getByRole('row', { name: /remote/ })).toContainText('tap --url https://shop.example');
  await ui.press('Import box');
  await ui.press('Import 1 server');
  await ui.page.getByRole('tab', { name: /Environment/ }).click();
  await expectSoon(ui.page.getByText('Enters the container: 1')).toBeVisible();
  await expectSoon(ui.page.locator('.variable', { hasText: 'BOX_TOKEN' })).toContainText('client only');
  await ui.page.locator('.variable', { hasText: 'BOX_TOKEN' }).click();
  expect(await ui.page.content()).not.toContain('made-up');
});

test('a server imported on the command line gets its secret from its config, and a dropped file is previewed', async () => {
  const home = scratchFolder();
  const env = { SHOP_TOKEN: 'made-up-1234' };
  await porthole(['import', writeConfig(home, 'shop.json', { shop: entryOf(needing(env), { env }) })], { home });
  const ui = await openApp([], { home });
  await ui.page.locator('.server-header').getByRole('button', { name: 'Connect' }).click();
  await ui.status('Connected');
  const devtools = await ui.page.context().newCDPSession(ui.page);
  const data = { items: [], files: [samplePath('goose-config.yaml')], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await devtools.send('Input.dispatchDragEvent', { type, x: 600, y: 40, data });
  await expectSoon(ui.page.getByRole('dialog')).toContainText(/Goose.*inventory.*billingoff in its host/);
  await ui.press('Cancel');
});
