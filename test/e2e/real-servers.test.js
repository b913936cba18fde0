import { test } from 'vitest';
import { packageScript } from '../support/paths.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf, nodeServer, reporter, startEverything, startSdkHttp } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

test('server-everything over stdio, Streamable HTTP and SSE, all connected at once', async () => {
  const ui = await openApp();
  const targets = [
    [nodeServer(packageScript('server-everything')), 'stdio'],
    [await startEverything('streamableHttp'), 'Streamable HTTP, auto-detected'],
    [await startEverything('sse'), 'SSE, auto-detected'],
  ];
  for (const [index, [target, transport]] of targets.entries()) {
    await ui.add(target);
    await expectSoon(ui.page.locator('header')).toContainText(`${transport}2025-11-25`);
    await ui.run('get-sum', { a: '40', b: String(index) });
    await expectSoon(ui.result).toContainText(`is ${40 + index}`);
    await expectSoon(ui.rows('get-sum a=40')).toContainText(/is 4\d.*\d m?s/);
  }
  await expectSoon(ui.page.getByRole('img', { name: 'Connected', exact: true })).toHaveCount(3);
  await ui.run('get-tiny-image');
  await expectSoon
    .poll(() => ui.result.getByRole('img', { name: 'Returned by the tool' }).evaluate((image) => image.naturalWidth))
    .toBeGreaterThan(0);
});

test('server-filesystem, opened from the command line', async () => {
  const folder = scratchFolder();
  const path = writeFile(folder, 'my note.txt', 'é读🎉');
  const ui = await openApp(['open', ...commandOf(nodeServer(packageScript('server-filesystem'), folder))]);
  await ui.run('read_text_file', { path });
  await expectSoon(ui.result).toContainText('é读🎉');
});

test('servers on SDK 2 speak 2026-07-28 over stdio and HTTP, and options that it lacks say so', async () => {
  const ui = await openApp(['open', ...commandOf(reporter())]);
  await expectSoon(ui.page.locator('header')).toContainText('2026-07-28');
  await ui.run('typed', { count: '7' });
  await expectSoon(ui.result).toContainText('count: 7');

  await ui.add(await startSdkHttp());
  await expectSoon(ui.page.locator('header')).toContainText('Streamable HTTP, auto-detected2026-07-28');
  await ui.run('echo', { text: 'modern' });
  await expectSoon(ui.result).toContainText('modern');
  await expectSoon(ui.button('Detach')).toBeDisabled();
  await ui.tab('Connection');
  await expectSoon(ui.option('maxReconnectionAttempts')).toContainText('Does not apply to revision 2026-07-28');
});
