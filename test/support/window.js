import { expect as baseExpect } from 'playwright/test';
import { onTestFinished } from 'vitest';
import { joinCommandLine } from '../../shared/command-line.ts';
import { launchElectron } from './electron.js';
import { scratchEnvironment } from './paths.js';
import { scratchFolder } from './scratch.js';

export const expectSoon = baseExpect.configure({ timeout: 30_000 });

/** The real app, in a scratch home. A page error or a refused resource fails the test. */
export async function openApp(args = [], { home = scratchFolder(), env, switches } = {}) {
  const { app, page } = await launchElectron(args, scratchEnvironment(home, env), { switches });
  const faults = [];
  page
    .on('pageerror', (error) => faults.push(error.message))
    .on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  let closing;
  const quit = () => (closing ??= app.close());
  onTestFinished(async () => {
    await quit();
    baseExpect(faults).toEqual([]);
  });

  const button = (name) => page.getByRole('button', { name, exact: typeof name === 'string' });
  const ui = {
    app,
    page,
    home,
    faults,
    quit,
    button,
    press: (name) => button(name).last().click(),
    tab: (name) => page.getByRole('tab', { name }).click(),
    field: (name) => page.getByLabel(name, { exact: true }),
    option: (name) => page.getByRole('group', { name, exact: true }),
    result: page.getByRole('region', { name: 'Result' }),
    detail: page.getByRole('region', { name: 'Detail' }),
    rows: (hasText) => page.getByRole('listbox', { name: 'Traffic entries' }).getByRole('option').filter({ hasText }),
    filter: (query) => page.getByLabel('Filter traffic').fill(query),
    status: (text) => expectSoon(page.getByLabel('Connection status')).toHaveText(text),
    async add(target, how = 'Connect') {
      await button('Add a server').click();
      const dialog = page.getByRole('dialog');
      await dialog
        .getByLabel('Command line or URL')
        .fill(typeof target === 'string' ? target : joinCommandLine([target.command, ...target.arguments]));
      await dialog.getByRole('button', { name: how, exact: true }).click();
      await expectSoon(dialog).toBeHidden();
    },
    async choose(tool) {
      await page.getByLabel('Find a tool').fill(tool);
      await page.getByRole('listbox', { name: 'Tools' }).getByText(tool, { exact: true }).click();
      await expectSoon(page.getByRole('heading', { name: tool, exact: true, level: 2 })).toBeVisible();
    },
    async run(tool, input = {}) {
      await ui.choose(tool);
      for (const [name, text] of Object.entries(input)) await ui.field(name).fill(text);
      await ui.press('Run');
    },
  };
  return ui;
}
