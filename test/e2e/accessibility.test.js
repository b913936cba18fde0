import { expect, test } from 'vitest';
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

test('zoomed in, the sidebar is behind a button, and the layout comes back afterwards', async () => {
  const ui = await openApp(['open', '--demo']);
  const zoom = (factor) =>
    ui.app.evaluate(({ BrowserWindow }, to) => BrowserWindow.getAllWindows()[0].webContents.setZoomFactor(to), factor);
  const sidebar = ui.page.getByRole('navigation');
  await ui.status('Connected');
  const { width } = await sidebar.boundingBox();
  await zoom(3);
  await expectSoon(sidebar).toBeHidden();
  await ui.button('Servers and captures').press('Enter');
  await sidebar.getByRole('button', { name: /Demo server/ }).press('Enter');
  await expectSoon(sidebar).toBeHidden();
  await expectSoon(ui.button('Restart')).toBeVisible();
  await zoom(1);
  await expect.poll(async () => (await sidebar.boundingBox())?.width).toBeCloseTo(width, -1);
});

test('every tab passes axe, and Tab goes round its controls with the focus visible', async () => {
  const ui = await openApp(['open', '--demo']);
  await ui.run('echo', { text: 'hello' });
  await ui.rows('tools/call').click();
  for (const tab of await ui.page.getByRole('tablist', { name: 'Server' }).getByRole('tab').all()) {
    await tab.press('Enter');
    await expectSoon(ui.page.getByRole('tabpanel').first()).not.toBeEmpty();
    await expectAccessible(ui);
    const unmarked = [];
    // Traffic's filter, or its bar where it is folded, is the first control after any tab's own.
    for (let presses = 0, left = false; !left; presses++) {
      expect(presses).toBeLessThan(80);
      await ui.page.keyboard.press('Tab');
      const focus = await ui.page.evaluate(() => {
        const { activeElement } = document;
        const ringed = (element) => getComputedStyle(element).outlineStyle !== 'none';
        return {
          left: activeElement.ariaLabel === 'Filter traffic' || activeElement.matches('.traffic-fold'),
          unmarked:
            !ringed(activeElement) && !activeElement.closest('.editor') && activeElement.outerHTML.slice(0, 120),
        };
      });
      left = focus.left;
      if (focus.unmarked) unmarked.push(focus.unmarked);
    }
    expect(unmarked).toEqual([]);
  }
});
