import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { serverScript } from '../support/paths.js';
import { nodeServer } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

test('a swallowed exception shows its line and what led to it, and Debug waits for a debugger', async () => {
  const api = createServer((_, response) => response.writeHead(404).end()).listen(0, '127.0.0.1');
  onTestFinished(() => api.close());
  await once(api, 'listening');
  const host = `127.0.0.1:${api.address().port}`;
  const ui = await openApp();
  const request = (name, input) => ui.page.evaluate((args) => window.porthole.request(...args), [name, input]);
  const state = async () => (await request('getState')).value.servers[0];
  await ui.add(nodeServer(serverScript('notes.js'), `http://${host}`), 'Add without starting');
  const { profile } = await state();
  await ui.press('Connect');
  await ui.status('Connected');
  await ui.tab(/^Tools/);
  await ui.run('get_note');
  await ui.press('Switch on and restart');

  const source = ui.result.getByRole('figure', { name: 'Failing line' });
  await expectSoon(source).toContainText('test/servers/notes.js:11:20in withTags');
  await expectSoon(source.locator('[aria-current] u')).toHaveText('map');
  await expectSoon(ui.result.getByRole('region', { name: 'During this call' }).getByRole('definition')).toHaveText([
    `GET ${host}/v1/notes/7 404`,
    'cache miss for 7',
  ]);
  await expectSoon(ui.result).not.toContainText('reads like an exception');
  await expectSoon(ui.rows('exception')).toContainText(['TypeError at servers/notes.js:11']);
  await expectSoon(ui.rows('exception').locator('.nested')).toHaveCount(1);

  await ui.app.evaluate(({ app, shell }) => {
    app.getApplicationNameForProtocol = (link) => (link.startsWith('cursor:') ? 'Cursor' : '');
    shell.openExternal = async (link) => void (globalThis.opened = link);
  });
  await ui.press('Open in editor');
  await expectSoon.poll(() => ui.app.evaluate(() => globalThis.opened)).toMatch(/^cursor:\/\/file\/.*notes\.js:11:20$/);
  const refused = await request('openInEditor', { serverId: profile.id, path: 'package.json', line: 1 });
  expect(refused.problem.message).toContain('not a source file');
  await ui.tab('Environment');
  await expectSoon(ui.page.getByText(/plus Porthole's own NODE_OPTIONS/)).toBeVisible();

  await ui.press('Debug');
  await expectSoon(ui.page.getByText(/Waiting for a debugger/)).toBeVisible();
  await ui.press('Restart');
  await ui.status('Connected');
  expect((await state()).debugger).toBeUndefined();

  await ui.press('Debug');
  await expectSoon(ui.page.getByText(/Waiting for a debugger on 127\.0\.0\.1:\d+/)).toBeVisible();
  const client = new WebSocket((await state()).debugger.url);
  await once(client, 'open');
  client.send(JSON.stringify({ id: 1, method: 'Runtime.runIfWaitingForDebugger' }));
  await ui.status('Connected');
  await expectSoon(ui.page.getByText('A debugger is attached.')).toBeVisible();
  client.close();
  await expectSoon(ui.page.getByText('A debugger is attached.')).toBeHidden();
});
