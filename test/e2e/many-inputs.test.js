import { test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { serverScript } from '../support/paths.js';
import { commandOf, nodeServer } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

test('a form is filled in, and many inputs and probes are tried beside the connection', async () => {
  const ui = await openApp(['open', ...commandOf(nodeServer(serverScript('fragile.js')))]);
  const dialog = ui.page.getByRole('dialog');
  await ui.choose('crashes');
  await ui.field('remark').fill('mine');
  await ui.press('Fill in');
  await expectSoon(ui.field('word')).toHaveValue(/^sample/);
  await expectSoon(ui.field('remark')).toHaveValue('mine');

  await ui.press('Try many inputs');
  await ui.field('Inputs').fill('40');
  await ui.press('Start');
  const finding = dialog.getByRole('region', { name: 'crash 1' });
  await expectSoon(finding.getByRole('button', { name: 'Save call…' })).toBeVisible();
  await expectSoon(finding).toContainText('{"word":"\\n"}');
  await expectAccessible(ui);
  await ui.press('Close');
  await ui.status('Connected');

  await ui.tab('Checks');
  await ui.press('Probe the server');
  await expectSoon(ui.page.getByRole('region', { name: 'Probes' })).toContainText(
    '1 failed, 2 passed, 7 not applicable',
  );

  await ui.tab('Tools');
  await ui.press('Try many inputs');
  await finding.getByRole('button', { name: 'Run' }).click();
  await expectSoon(ui.result).toContainText('exited');
});
