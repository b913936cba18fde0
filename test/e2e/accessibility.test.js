import { test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { expectSoon, openApp } from '../support/window.js';

test('the first launch and its dialogs pass axe', async () => {
  const ui = await openApp();
  await expectSoon(ui.button('Add a server')).toBeVisible();
  await expectAccessible(ui);
  for (const key of ['Control+k', '?', 'Control+n']) {
    await ui.button('Add a server').focus();
    await ui.page.keyboard.press(key);
    await expectSoon(ui.page.getByRole('dialog')).toBeVisible();
    await expectAccessible(ui);
    await ui.page.keyboard.press('Escape');
    await expectSoon(ui.page.getByRole('dialog')).toBeHidden();
  }
});
