import { join } from 'node:path';
import { expect, test } from 'vitest';
import { porthole } from '../support/cli.js';
import { root, serverScript } from '../support/paths.js';
import { commandOf, nodeServer, scripted } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

test('the stdio demo in one click: progress, cancel, a tool error, a crash and a restart', async () => {
  const ui = await openApp();
  await ui.press(/Demo over stdio/);
  await ui.run('slow_count', { steps: '1000', stepMs: '50' });
  await expectSoon(ui.result).toContainText(/\d+ of 1000/);
  await ui.press('Cancel');
  await expectSoon(ui.result).toContainText('You cancelled this call.');
  await expectSoon(ui.rows('notifications/cancelled')).toBeVisible();
  await ui.run('fail');
  await expectSoon(ui.result).toContainText('tool error');
  await ui.run('crash');
  await expectSoon(ui.result).toContainText(/exited with code 3.*exiting on request/s);
  await ui.press('Restart');
  await ui.status('Connected');
  await ui.filter('is:error kind:request');
  await expectSoon(ui.rows()).toHaveText([/fail/, /crash/]);
});

test('form and JSON stay in step, digits survive, and invalid input blocks the call', async () => {
  const mirror = ({ reply, write }) => ({
    'tools/list': ({ id }) =>
      reply(id, {
        tools: [
          {
            name: 'mirror',
            inputSchema: {
              properties: { id: { type: 'integer' }, note: { type: ['string', 'null'] }, mode: { enum: ['a', 2] } },
            },
          },
        ],
      }),
    'tools/call': ({ id }, line) =>
      write(
        `{"jsonrpc":"2.0","id":${id},"result":{"content":[],"structuredContent":${/"arguments":(.*),"_meta"/.exec(line)[1]}}}\n`,
      ),
  });
  const ui = await openApp(['open', ...commandOf(scripted(mirror))]);
  await ui.run('mirror', { id: '12x' });
  await expectSoon(ui.page.getByRole('alert')).toHaveText(/id must be a number/);
  await ui.field('id').fill('9007199254740993');
  await ui.press('null');
  await ui.field('mode').selectOption('2');
  await ui.page.keyboard.press('ControlOrMeta+Enter');
  await expectSoon(ui.result).toContainText('id: 9007199254740993note: nullmode: 2');

  await ui.press('JSON');
  const editor = ui.field('Arguments as JSON');
  await expectSoon(editor).toContainText('"id": 9007199254740993');
  await editor.fill('{"id": ');
  await ui.press('Run');
  await expectSoon(ui.page.getByRole('alert')).toContainText('not valid JSON');
  await editor.fill('{"id": 1.0, "extra": [true]}');
  await ui.press('Form');
  await expectSoon(ui.field('extra')).toHaveValue('[true]');
  await ui.press('Run');
  await expectSoon(ui.result).toContainText('id: 1.0extra');
  await expectSoon(ui.rows('tools/call')).toHaveCount(2);
  await ui.rows('tools/call').first().click();
  await ui.tab('Raw');
  await expectSoon(ui.detail).toContainText('"arguments":{"id":9007199254740993,"note":null,"mode":2}');
});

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

test('the page is sandboxed, and the main process refuses what the contract does not allow', async () => {
  const ui = await openApp();
  await expectSoon(ui.button('Connect')).toBeVisible();
  const seen = await ui.page.evaluate(async () => ({
    globals: [typeof require, typeof process, Object.keys(window.porthole).toSorted().join()],
    unknown: (await window.porthole.request('constructor')).problem.message,
    invalid: (await window.porthole.request('removeServer', { serverId: '../x' })).problem.message,
    fetched: await fetch('porthole://app/index.html').then(
      () => 'allowed',
      () => 'refused',
    ),
    opened: window.open('about:blank'),
  }));
  expect(seen).toEqual({
    globals: ['undefined', 'undefined', 'on,request'],
    unknown: 'This request is not allowed.',
    invalid: expect.stringMatching(/^serverId: /),
    fetched: 'refused',
    opened: null,
  });
  expect(ui.faults.splice(0).join()).toContain('Content Security Policy');
  const preferences = await ui.app.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
  );
  expect(preferences).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false });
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
});
