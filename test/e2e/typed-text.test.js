import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { joinCommandLine } from '../../shared/command-line.ts';
import { porthole } from '../support/cli.js';
import { oldCapture } from '../support/old-capture.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { reporter } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

test('the window reads a pasted line and its paths as meant, prunes by the newest limit, and keeps a working server', async () => {
  const home = scratchFolder();
  const data = join(home, 'data');
  const old = [1, 2, 3].map((day) => oldCapture(data, day, 8e6).path);
  writeFile(data, 'limits/traffic.json', '{"format":1,"nesting":500,"captureSize":4e9,"keptSize":1e7}');
  writeFile(home, 'shop/.env', Buffer.from('\ufeffDIR="C:\\new\\"\r\nCOLOR="#ff0000"\r\n', 'utf16le'));
  const ui = await openApp([], { home, env: { SHOP_REGION: 'eu-north' } });
  expect((await porthole(['limits', '--kept-size', '1GB'], { home })).status).toBe(0);

  const { command, arguments: args } = reporter();
  await ui.add(`REGION=$SHOP_REGION DATA=~/x ${joinCommandLine([command, ...args])} # mine`, 'Add without starting');
  await ui.tab('Connection');
  await ui.page.getByLabel('Working directory').fill('~/shop');
  await ui.tab('Environment');
  await ui.press('+ Add .env file');
  await ui.field('.env file 1').fill('.env');
  const variables = ui.page.getByRole('listbox', { name: 'Variables' });
  for (const row of [/REGION\s*eu-north/, `${home}/x`, 'C:\\new\\', '#ff0000'])
    await expectSoon(variables).toContainText(row);
  await ui.press('Connect');
  await ui.status(/Connected/);
  expect(old.filter(existsSync)).toEqual(old);

  await ui.field('.env file 1').fill('~/shop/.env');
  await ui.tab('Connection');
  await ui.page.getByLabel('Working directory').fill('~/gone');
  await ui.press('Restart');
  await expectSoon(ui.page.getByText('the running connection was kept')).toBeVisible();
  await expectSoon(ui.page.getByText(`${home}/gone is not an existing folder`).first()).toBeVisible();
  await ui.status(/Connected/);
});
