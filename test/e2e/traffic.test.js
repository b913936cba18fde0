import { test } from 'vitest';
import { serverScript } from '../support/paths.js';
import { commandOf, nodeServer } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

test('a flood is all kept, reachable from the keyboard at 2× scale, and searchable; a huge result is browsable', async () => {
  const ui = await openApp(['open', ...commandOf(nodeServer(serverScript('load-server.mjs'), '--tools', '5000'))], {
    switches: ['--force-device-scale-factor=2'],
  });
  await ui.run('flood', { count: '200000', bytes: '40' });
  await expectSoon(ui.rows('#200000 FLOOD-END')).toBeInViewport();
  await ui.page.getByRole('listbox', { name: 'Traffic entries' }).press('Home');
  await expectSoon(ui.detail).toContainText('load-server.mjs');
  await expectSoon(ui.button('Following')).toHaveAttribute('aria-pressed', 'false');
  await ui.page.keyboard.press('End');
  await expectSoon(ui.detail).toContainText('#200000 FLOOD-END');
  await ui.filter('"#123456 "');
  await expectSoon(ui.rows()).toHaveText([/#123456 /]);
  await ui.filter('');
  await ui.press('Messages');
  await expectSoon(ui.rows()).toHaveText([/process started/, /legacy server/]);

  await ui.run('big', { megabytes: '20' });
  await expectSoon(ui.result).toContainText('BIG-START');
  await ui.press('Last');
  await expectSoon(ui.result).toContainText('BIG-END');
});
