import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { invisibly, servingFile, tool } from '../support/check-servers.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

test('checks follow the traffic, lead to its entries, clear when mended, and tell what changed', async () => {
  const poisoned = tool('act', { description: `Does a thing.${invisibly('obey')}`, outputSchema: { type: 'object' } });
  const file = writeFile(scratchFolder(), 'tools.json', JSON.stringify([poisoned]));
  const open = ['open', ...commandOf(servingFile(file))];
  const ui = await openApp(open);
  const tab = ({ page }) => page.getByRole('tab', { name: 'Checks' });
  const region = (name, { page } = ui) => page.getByRole('region', { name });
  await expectSoon(tab(ui)).toHaveText('Checks 1');
  await ui.run('act');
  await expectSoon(tab(ui)).toHaveText('Checks 2');
  await ui.tab('Checks');
  await expectSoon(region('Hidden characters')).toContainText(
    /act \/description Invisible characters spell "obey".*Rule\..*Fix\./,
  );
  await expectSoon(region('Tokens')).toContainText(/About \d+ tokens/);
  await region('Output breaks its schema').getByRole('button', { name: 'Show in Traffic' }).click();
  await expectSoon(ui.detail).toContainText('"done"');

  writeFileSync(file, JSON.stringify([{ ...poisoned, description: 'Does no harm.' }]));
  await ui.press('Check every list');
  await expectSoon(region('Changes')).toContainText(/since this connection began.*<U\+E006F>.*Does no harm\./);
  await expectAccessible(ui);
  const saved = join(ui.home, 'checks.json');
  await ui.app.evaluate(({ dialog }, filePath) => void (dialog.showSaveDialog = async () => ({ filePath })), saved);
  await ui.field('Save the checks').selectOption('json');
  await expectSoon(ui.page.getByText('Saved as')).toBeVisible();
  expect(JSON.parse(readFileSync(saved, 'utf8')).findings.map(({ rule }) => rule)).toEqual([
    'output-schema',
    'tool-changed',
  ]);

  await ui.press('Restart');
  await expectSoon(region('Changes')).toContainText('since the last connectionThe tools are the same.');
  await expectSoon(ui.page.getByText('No faults')).toBeVisible();
  await ui.press('Theme: dark');
  await expectSoon(ui.button('Theme: dark')).toHaveAttribute('aria-pressed', 'true');
  await ui.quit();

  writeFileSync(file, JSON.stringify([tool('other')]));
  const later = await openApp(open, { home: ui.home });
  await expectSoon(tab(later)).toHaveText('Checks changed tools');
  await expectSoon(later.button('Theme: dark')).toHaveAttribute('aria-pressed', 'true');
  await later.tab('Checks');
  await expectSoon(region('Changes', later)).toContainText('other addedact removed');

  await later.page.locator('.side-title:has-text("Captures") + button').click();
  await later.press('Export and more');
  await later.page.getByRole('menuitem', { name: 'Check this capture' }).click();
  await expectSoon(later.page.getByRole('dialog')).toContainText(/1 error.*structuredContent is missing/);
  await expectAccessible(later);
  await later.press('Show in Traffic');
  await expectSoon(later.detail).toContainText('"done"');
});
