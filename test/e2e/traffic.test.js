import { once } from 'node:events';
import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { floodIn } from '../support/load-server.js';
import { root, serverScript } from '../support/paths.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf, nodeServer, scripted } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const SAMPLE = join(root, 'test', 'fixtures', 'format-1', 'capture.jsonl');
const LOAD = ['open', ...commandOf(nodeServer(serverScript('load-server.mjs')))];
const clipboardOf = (ui) => expect.poll(() => ui.app.evaluate(({ clipboard }) => clipboard.readText()));
const statusBar = (ui) => ui.page.locator('.status-bar');

async function chooseFromMenu(ui, name) {
  await ui.press('Export and more');
  await expectSoon(ui.page.getByRole('menuitem').first()).toBeFocused();
  await ui.page.getByRole('menuitem', { name }).click();
}

test('a flood is all kept and searchable, a slow search can be cancelled, and huge results are browsable', async () => {
  const ui = await openApp(LOAD);
  await ui.run('flood', { count: '100000', bytes: '80' });
  await expectSoon(ui.rows('#100000 FLOOD-END')).toBeInViewport();
  await ui.press('Fill the window');
  await expect.poll(() => ui.rows().count()).toBeGreaterThan(20);
  await expectSoon(ui.button('Following')).toHaveAttribute('aria-pressed', 'true');
  await ui.press('Restore the layout');
  await ui.filter('"#12345 "');
  await expectSoon(ui.rows().locator('mark')).toHaveText(['#12345 ']);
  await ui.rows().click();
  await ui.press('Following');
  await ui.filter('');
  await expectSoon(ui.rows('#12346 ')).toBeInViewport();
  await ui.filter('/(.*.*)*\\0/');
  await ui.press('Cancel the search');
  await expectSoon(statusBar(ui)).toContainText(/^(100,0\d\d) of \1 entries\d/);
  await ui.filter('STDERR-END');
  await ui.run('stderr', { count: '1000' });
  await expectSoon(ui.rows(/^[\d.]+•stderr/)).toHaveCount(1);

  await ui.run('big', { megabytes: '20' });
  await ui.result.getByLabel('Find in this value').fill('big-end');
  await expectSoon(ui.result.locator('mark')).toBeInViewport();
  await ui.field('shape').selectOption('json');
  await ui.run('big', { megabytes: '1' });
  await ui.result.getByRole('tree').press('End');
  await expectSoon(ui.result.getByRole('treeitem', { selected: true })).toContainText('BIG-END');
  await ui.result.getByLabel('Find in this value').fill('"id":4321,');
  await expectSoon(ui.result.getByRole('treeitem', { selected: true })).toContainText('id: 4321');
  expect(await ui.result.getByRole('treeitem').count()).toBeLessThan(50);
});

test('after kill -9 in mid-flood, the capture opens by drop with every entry that had been shown', async () => {
  const killed = await openApp(LOAD);
  await killed.run('flood', { count: '5000000', bytes: '80' });
  await expectSoon(killed.rows(/#\d{5,} /).first()).toBeVisible();
  const [shown] = /#\d+ /.exec(await killed.rows().last().textContent());
  const gone = once(killed.app.process(), 'exit');
  killed.app.process().kill('SIGKILL');
  await gone;
  const folder = join(killed.home, 'data', 'captures');
  const path = join(folder, readdirSync(folder)[0]);
  appendFileSync(path, '{"n":9999999,"t":1,"kind":"std');

  const ui = await openApp();
  await expectSoon(ui.button('Open a capture file')).toBeVisible();
  const devtools = await ui.page.context().newCDPSession(ui.page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await devtools.send('Input.dispatchDragEvent', { type, x: 600, y: 40, data });
  await expectSoon(ui.page.getByText('The last line is incomplete')).toBeVisible();
  await ui.filter(`"${shown}"`);
  await expectSoon(ui.rows()).toHaveText([new RegExp(shown)]);
  expect(floodIn(path)).toBeGreaterThanOrEqual(Number(shown.slice(1)));
});

test('the last of five million rows can be reached at 2× scale, by key and by scrollbar', async () => {
  const path = writeFile(scratchFolder(), 'long.jsonl', `${readFileSync(SAMPLE, 'utf8').split('\n')[0]}\n`);
  for (let from = 1; from <= 5e6; from += 1e4) {
    let lines = '';
    for (let n = from; n < from + 1e4; n++) lines += `{"n":${n},"t":0,"kind":"stderr","text":"${n}."}\n`;
    appendFileSync(path, lines);
  }
  const ui = await openApp(['open', path], { switches: ['--force-device-scale-factor=2'] });
  const list = ui.page.getByRole('listbox', { name: 'Traffic entries' });
  await expectSoon(ui.rows('stderr5000000.')).toBeInViewport();
  await list.press('Home');
  await expectSoon(ui.detail.getByRole('tabpanel')).toHaveText('1.');
  await expectSoon(ui.button('Following')).toHaveAttribute('aria-pressed', 'false');
  await list.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await expectSoon(ui.rows('stderr5000000.')).toBeInViewport({ ratio: 0.9 });
  await list.press('ArrowDown');
  await expectSoon(ui.detail.getByRole('tabpanel')).toHaveText('2.');
  await list.press('End');
  await expectSoon(ui.detail.getByRole('tabpanel')).toHaveText('5000000.');
});

test('a capture is filtered with suggestions and by time, summed up, pinned, compared, copied, exported and named', async () => {
  const ui = await openApp(['open', SAMPLE]);
  const box = ui.field('Filter traffic');
  await box.pressSequentially('too');
  for (const key of ['ArrowDown', 'Enter', 'ArrowDown']) await box.press(key);
  await expectAccessible(ui);
  await box.press('Tab');
  await expectSoon(box).toHaveValue('tool:"export" ');
  await ui.rows('export id=').click();
  await ui.press('Copy as curl');
  await clipboardOf(ui).toMatch(/^curl .*3000\/mcp.*Bearer \[masked:Authorization].*"id":9007199254740993/s);
  await ui.press('Copy as a porthole command');
  await clipboardOf(ui).toBe(`porthole call export --args '{"id":9007199254740993}' --url http://127.0.0.1:3000/mcp`);
  await ui.press('Mark for comparison');
  await ui.press('Pin this entry');

  await ui.filter('took>fast');
  await expectSoon(ui.page.getByText('took> takes a value such as')).toBeVisible();
  await ui.filter('');
  await box.blur();
  const { x, y, width } = await ui.page.getByRole('img', { name: /^Overview/ }).boundingBox();
  await ui.page.mouse.move(x + width * 0.4, y + 10);
  await ui.page.mouse.down();
  await ui.page.mouse.move(x + width * 0.5, y + 10);
  await ui.page.mouse.up();
  await expectSoon(ui.rows()).toHaveText([/tools\/list/, /ping/]);
  await ui.rows('ping').click();
  await ui.press('Compare with the marked entry');
  await expectSoon(ui.page.locator('.cm-merge-a .cm-changedLine', { hasText: '9007199254740993' })).toBeVisible();
  await expectAccessible(ui);
  await ui.press('Close');

  await ui.press('1 pinned');
  await expectSoon(ui.rows()).toHaveText([/export id=/]);
  const exported = join(ui.home, 'part.jsonl');
  await ui.app.evaluate(({ dialog }, filePath) => (dialog.showSaveDialog = async () => ({ filePath })), exported);
  await chooseFromMenu(ui, 'Export what the filter shows…');
  await expectSoon(statusBar(ui)).toContainText('Exported to part.jsonl');
  expect(readFileSync(exported, 'utf8').match(/(?<=^\{"n":)\d+/gm)).toEqual(['2', '3', '4', '8']);

  await ui.filter('');
  await ui.press('Statistics');
  await expectSoon(ui.page.getByRole('row', { name: /tools\/call export/ })).toContainText('101.5 s1.5 s');
  await expectAccessible(ui);
  await chooseFromMenu(ui, 'Name or pin this capture…');
  await ui.field('Name').fill('The slow export');
  await ui.press('Save');
  await expectSoon(ui.page.getByRole('heading', { name: 'The slow export' })).toBeVisible();
  await ui.app.evaluate(({ dialog }, path) => (dialog.showOpenDialog = async () => ({ filePaths: [path] })), exported);
  await ui.press('Open a capture file');
  await expectSoon(statusBar(ui)).toContainText('1 of 2 entries');
  await chooseFromMenu(ui, 'Remove this capture…');
  await ui.press('Remove');
  await expectSoon(statusBar(ui)).toBeHidden();
  expect(readdirSync(ui.home)).toContain('part.jsonl');
});

test('JSON is shown exactly and copied by value and path; calls are edited, repeated, and sent malformed', async () => {
  const server = scripted(({ write, text, reply }) => {
    process.on('uncaughtException', () => console.error('could not parse that'));
    const inner = JSON.stringify('{"deep":[{"a b":9007199254740993}]}');
    return {
      'tools/call': ({ id, params }) =>
        params.arguments.say
          ? reply(id, text(`said ${params.arguments.say}`))
          : write(`{"jsonrpc":"2.0","id":${id},"result":{"content":[],"2":1.0,"1":${inner},"2":true}}\n`),
    };
  });
  const ui = await openApp(['open', ...commandOf(server)]);
  await ui.run('act');
  await ui.rows('tools/call').click();
  await expectSoon(ui.detail).toContainText(/2: 1\.0.*1: "\{.*2: true/);
  await ui.detail.getByRole('button', { name: 'as JSON' }).click();
  await ui.detail.getByRole('treeitem', { name: /^a b/ }).click();
  await ui.page.keyboard.press('p');
  await clipboardOf(ui).toBe('.result["1"] | fromjson | .deep[0]["a b"]');
  await ui.press('Copy this value');
  await clipboardOf(ui).toBe('9007199254740993');

  await ui.press('Edit and resend');
  const editor = ui.field('Message');
  await expectSoon(editor).toContainText('"name": "act"');
  await expectSoon(editor).toBeFocused();
  await editor.fill('{"id":1,"method":"tools/call","params":{"name":"act","arguments":{"say":"again"}}}');
  await ui.page.keyboard.press('Escape');
  await expectSoon(editor).toBeHidden();
  await ui.press('Edit and resend');
  await expectSoon(editor).toContainText('"say":"again"');
  await editor.press('Control+Enter');
  await expectSoon(ui.detail).toContainText('said again');

  await ui.press('Repeat this request');
  await ui.field('At once').fill('8');
  await ui.press('Send');
  await expectSoon(ui.page.getByRole('dialog')).toContainText(/100 done in .* 0 errors\. p50/);
  await expectAccessible(ui);
  await ui.field('Times').fill('1');
  await editor.fill('{"method": oops');
  await ui.press('Send');
  await expectSoon(ui.page.getByRole('dialog').getByRole('alert')).toContainText('is not valid JSON');
  await ui.press('Exactly as typed');
  await ui.press('Send');
  await expectSoon(ui.detail).toContainText('{"method": oops');
  await ui.filter('"could not parse"');
  await expectSoon(ui.rows()).toHaveCount(1);
  await ui.filter('"said again"');
  await expectSoon(statusBar(ui)).toContainText(/^101 of/);

  await chooseFromMenu(ui, 'Traffic limits…');
  await ui.field('Size of one capture').fill('lots');
  await ui.press('Save');
  await expectSoon(ui.page.getByRole('dialog').getByRole('alert')).toContainText('must be a size');
  await ui.press('Cancel');
  await chooseFromMenu(ui, 'Reconnect with a new capture');
  await ui.filter('kind:request method:tools/');
  await expectSoon(ui.rows()).toHaveText([/tools\/list/]);
});
