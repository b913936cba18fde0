import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { porthole } from '../support/cli.js';
import { root } from '../support/paths.js';
import { writeFile } from '../support/scratch.js';
import { commandOf, scripted } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

test("a server's markup stays text, and stray output is marked", async () => {
  const markup = '<img src=x onerror="document.title=1">\u202e';
  const hostile = ({ reply, write, text, greeting }, html) => ({
    initialize: ({ id }) => write(`${html}\n`) && reply(id, { ...greeting, serverInfo: { name: html } }),
    'tools/list': ({ id }) =>
      reply(id, {
        tools: [{ name: html, description: html, inputSchema: { properties: { [html]: { enum: [html] } } } }],
      }),
    'tools/call': ({ id }) => reply(id, text(html)),
  });
  const ui = await openApp(['open', ...commandOf(scripted(hostile, markup))]);
  await ui.press('Run');
  await expectSoon(ui.result).toContainText('<img src=x onerror="document.title=1">\\u202e');
  await expectSoon(ui.rows('stray stdout')).toContainText('log to stderr');
  expect([await ui.page.locator('img').count(), await ui.page.title()]).toEqual([0, 'Porthole']);
});

test('the palette runs commands, panes fill the window, and a second `porthole open` reaches the running app', async () => {
  const ui = await openApp();
  await expectSoon(ui.button('Connect')).toBeVisible();
  const palette = async (query) => {
    await ui.page.keyboard.press('ControlOrMeta+k');
    await ui.field('Search or run').fill(query);
    await ui.page.keyboard.press('Enter');
  };
  await palette('demo stdio');
  await expectSoon(ui.button('Run')).toBeEnabled();
  await palette('find_orders');
  await expectSoon(ui.field('status')).toBeVisible();
  await palette('fill traffic');
  await expectSoon(ui.button('Restore the layout')).toBeVisible();
  await ui.page.keyboard.press('Escape');
  await expectSoon(ui.button('Restore the layout')).toBeHidden();

  expect(
    (await porthole(['open', join(root, 'test', 'fixtures', 'format-1', 'capture.jsonl')], { home: ui.home })).status,
  ).toBe(0);
  await expectSoon(ui.rows('export id=9007199254740993')).toBeVisible();
  await expectSoon(ui.page.getByRole('navigation')).toContainText('capture.jsonl');

  const repeating = ({ reply, write, greeting }) => ({
    initialize: ({ id }) => reply(id, { ...greeting, serverInfo: { name: 'io.example/orders' } }),
    'tools/list': ({ id }) => {
      for (const data of 'aaab') write(`{"jsonrpc":"2.0","method":"notifications/x","params":{"data":"${data}"}}\n`);
      reply(id, { tools: [] });
    },
  });
  const source = `import(${JSON.stringify(pathToFileURL(scripted(repeating).arguments[0]))});`;
  const server = { command: process.execPath, arguments: [writeFile(ui.home, 'work/server.js', source)] };
  await ui.add(server);
  await expectSoon(ui.page.getByRole('heading', { level: 1 })).toHaveText('orders');
  await expectSoon(ui.rows('notifications/x')).toHaveText([/×3data=a/, /xdata=b/]);
  await ui.filter('method:notifications/x');
  await expectSoon(ui.rows('notifications/x')).toHaveCount(4);

  await ui.tab('Connection');
  await ui.field('Shutdown timeout').fill('soon');
  await ui.press('Restart');
  await expectSoon(ui.page.getByText('The options are invalid')).toBeVisible();
  await ui.field('Shutdown timeout').fill('');
  await ui.tab('Tools');
  await expectSoon(ui.page.getByText('The options are invalid')).toBeHidden();

  await ui.add(server, 'Start a script');
  await expectSoon(ui.button('Rehearse')).toBeEnabled();
  await expectSoon(ui.page.getByRole('navigation').getByRole('button', { name: /orders/ })).toHaveCount(2);

  await palette('theme dark');
  await expectSoon(ui.button('Theme: dark')).toHaveAttribute('aria-pressed', 'true');
  expect(await ui.app.evaluate(({ nativeTheme }) => nativeTheme.shouldUseDarkColors)).toBe(true);
});
