import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serverScript } from '../support/paths.js';
import { commandOf, nodeServer } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const TOKEN = 'made-up-Zq81xLw0Pk37vTn5';

test('a long list of values is searched, and a long result is masked, checked and exported', async () => {
  const ui = await openApp([
    'open',
    '--env',
    `SHOP_TOKEN=${TOKEN}`,
    ...commandOf(nodeServer(serverScript('large.js'))),
  ]);
  await ui.choose('choose');
  await expectSoon(ui.field('city')).toContainText('19,700 more');
  await ui.field('Search the values of city').fill('Y-19999');
  await ui.field('city').selectOption('city-19999');
  await ui.field('Search the values of city').fill('nowhere');
  await ui.press('Run');
  await expectSoon(ui.rows('city=city-19999')).toBeVisible();

  await ui.run('checked', { megabytes: '2', repeat: 'SHOP_TOKEN' });
  await expectSoon(ui.result).toContainText(/It matches.*BIG-START/s);
  const filePath = join(ui.home, 'large.jsonl');
  await ui.app.evaluate(({ dialog }, path) => (dialog.showSaveDialog = async () => ({ filePath: path })), filePath);
  await ui.press('Export and more');
  await ui.page.getByRole('menuitem', { name: 'Export the whole capture…' }).click();
  await expectSoon(ui.page.locator('.status-bar')).toContainText('Exported to large.jsonl');
  const exported = readFileSync(filePath, 'utf8');
  const { rows } = JSON.parse(exported.trimEnd().split('\n').at(-1)).message.result.structuredContent;
  expect([exported.includes(TOKEN), rows[10_000].owner.note]).toEqual([false, '[masked:SHOP_TOKEN]']);
});
