// What a host owes an MCP App beyond showing it: display modes, teardown, downloads and calls of its own tools.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { porthole } from '../support/cli.js';
import { serverScript } from '../support/paths.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';
import { answerDialogs, scriptFile } from '../support/scripts.js';
import { commandOf, nodeServer } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const TOKEN = 'ghp_madeUp0123456789madeUp0123456789abcd';
const PASSWORD = 'plum4471Otter';
const BOARD = serverScript('board.js');

const board = ({ page }) => page.frameLocator('iframe[title="MCP App"]').locator('p');
const inView = (ui, work, input) => board(ui).evaluate(work, input);
const context = (ui) => inView(ui, () => window.app.getHostContext());
const askFor = async (ui, mode) =>
  (await inView(ui, (_, to) => window.app.requestDisplayMode({ mode: to }), mode)).mode;
const download = (ui, ...contents) => inView(ui, (_, all) => window.app.downloadFile({ contents: all }), contents);

/** Playwright's own keys do not pass through the main process. */
async function pressInView(ui, keyCode, ...modifiers) {
  await ui.page.frameLocator('iframe[title="MCP App"]').getByLabel('Scribble').click();
  await expect
    .poll(() => ui.app.evaluate(({ webContents }) => Boolean(webContents.getAllWebContents()[0].focusedFrame?.parent)))
    .toBe(true);
  await ui.app.evaluate(
    ({ webContents }, key) => webContents.getAllWebContents()[0].sendInputEvent({ type: 'keyDown', ...key }),
    { keyCode, modifiers },
  );
}

async function changesModes(ui) {
  const { page } = ui;
  expect(await askFor(ui, 'fullscreen')).toBe('fullscreen');
  await expectSoon(page.getByRole('figure', { name: 'MCP App' })).toContainText('MCP App, not Porthole');
  await expect.poll(async () => (await context(ui)).containerDimensions.height).toBeGreaterThan(400);
  await pressInView(ui, 'k', process.platform === 'darwin' ? 'meta' : 'control');
  await expectSoon(page.getByRole('dialog').getByRole('combobox')).toBeFocused();
  await page.keyboard.insertText('App width: Phone');
  await page.keyboard.press('Enter');
  await expect
    .poll(() => context(ui))
    .toMatchObject({ displayMode: 'fullscreen', platform: 'mobile', containerDimensions: { width: 390 } });
  await pressInView(ui, 'Escape');
  await expect.poll(() => context(ui)).toMatchObject({ displayMode: 'inline' });
  // Once it has been sent back, it has to ask.
  expect(await askFor(ui, 'pip')).toBe('inline');
  await ui.press('Allow');
  await ui.tab('Connection');
  await expectSoon(board(ui)).toBeVisible();
  await ui.press(/^Inline/);
  await expectSoon(page.getByRole('figure', { name: 'MCP App' })).toHaveCount(0);
  await ui.tab('Tools');
  await page.getByLabel('Width of the view').selectOption('desktop');
  await expect.poll(() => context(ui)).toMatchObject({ platform: 'desktop', containerDimensions: { width: 1280 } });
  await expect.poll(() => inView(ui, () => window.innerWidth)).toBe(1280);
  await page.getByLabel('Width of the view').selectOption('fit');
  await pressInView(ui, 'F6');
  await expectSoon(page.getByRole('figure', { name: 'MCP App' })).toBeFocused();
}

async function takesCalls(ui) {
  const tools = ui.page.getByRole('region', { name: "The view's tools" });
  async function call(name, field, value) {
    await tools.getByLabel('Tool of the view').selectOption(name);
    if (field) await tools.getByLabel(field, { exact: true }).fill(value);
    await tools.getByRole('button', { name: 'Call' }).focus();
    await ui.page.keyboard.press('ControlOrMeta+Enter');
  }

  await ui.press('Its tools 3');
  for (const [words, said] of [
    ['[masked:API_TOKEN]', 'is a placeholder'],
    [`a ${TOKEN}`, 'the arguments hold API_TOKEN'],
    ['hello', 'Board: hello'],
  ]) {
    await call('write', 'words', words);
    await expectSoon(tools).toContainText(said);
  }
  await expectAccessible(ui);
  await call('unlock', 'word', PASSWORD);
  await expectSoon(tools).toContainText('Welcome, •••• word');
  await ui.filter('unlock');
  await expectSoon(ui.rows(/app: tools\/call.*unlock/)).toHaveCount(1);
  await call('hang');
  await expect.poll(() => inView(ui, () => window.received)).toEqual([{ words: 'hello' }, { word: PASSWORD }, {}]);
  await tools.getByRole('button', { name: 'Cancel' }).click();
  await expectSoon(tools).toContainText('You cancelled this call.');
  await inView(ui, async () => {
    await window.app.sendMessage({ role: 'user', content: [{ type: 'text', text: window.received[1].word }] });
    await window.app.sendMessage({ role: 'user', content: [{ type: 'text', text: 'Again' }] });
    await window.app.updateModelContext({ structuredContent: { word: window.received[1].word } });
    window.tools.pop();
    await window.app.sendToolListChanged();
  });
  await expectSoon(ui.result).toContainText(
    /no model gets here: \{"word":"•••• word.*gets here: •••• word.*gets here: Again/,
  );
  await ui.press('Its tools 2');
}

async function savesFiles(ui) {
  const offer = ui.page.getByRole('region', { name: 'Download' });
  const picture = { type: 'resource', resource: { uri: 'file:///..%2F.a b', mimeType: 'image/png', blob: 'AAEC' } };
  const refused = download(ui, picture);
  await expectSoon(offer).toContainText('--.a-b.png image/png, 3 B');
  expect(await download(ui, picture)).toEqual({ isError: true });
  await ui.press('Refuse');
  expect(await refused).toEqual({ isError: true });

  const saved = download(ui, picture, { type: 'resource_link', uri: 'board://files/report', name: 'Report' });
  await expectSoon(offer).toContainText('report.csv text/csv, 22 B, secrets masked');
  for (const [name, content] of [
    ['--.a-b.png', '\0\x01\x02'],
    ['report.csv', 'key,[masked:API_TOKEN]'],
  ]) {
    await answerDialogs(ui, join(ui.home, name));
    await ui.press(`Save ${name}…`);
    await expectSoon(offer.getByRole('button', { name })).toHaveCount(0);
    expect(readFileSync(join(ui.home, name), 'utf8')).toBe(content);
  }
  expect(await saved).toEqual({ isError: false });
  expect(await download(ui)).toEqual({ isError: true });
  await expectSoon(ui.result).toContainText("The view's download was refused. It names no file.");
}

test('a view changes modes, takes calls and saves files with its state intact, and is told before it closes', async () => {
  const kept = writeFile(scratchFolder(), 'kept', '');
  const keptLines = () => readFileSync(kept, 'utf8').split('\n').filter(Boolean);
  const env = ['--env', 'API_TOKEN=${env:GITHUB_TOKEN}', '--env', `KEPT=${kept}`];
  const ui = await openApp(['open', ...env, ...commandOf(nodeServer(BOARD))], { env: { GITHUB_TOKEN: TOKEN } });
  await ui.run('show');
  await expectSoon(board(ui)).toHaveText('Board:');
  await takesCalls(ui);
  await changesModes(ui);
  await savesFiles(ui);
  await expectSoon(board(ui)).toHaveText('Board: hello');
  expect(keptLines()).toEqual([]);

  await inView(ui, () => void setTimeout(() => window.app.requestTeardown()));
  await expectSoon(ui.result).toContainText('The view asked to be closed.');
  await expect.poll(keptLines).toEqual(['Board: hello']);
  await ui.press('Open the view again');
  await expectSoon(board(ui)).toHaveText('Board:');
  await inView(ui, () => void (window.app.onteardown = () => new Promise(() => {})));
  await ui.press('Close the view');

  await ui.run('narrow');
  await expectSoon(ui.page.getByRole('group', { name: 'Display mode' }).getByRole('button')).toHaveText([
    'Inline',
    'Picture-in-picture',
  ]);
  expect(await askFor(ui, 'fullscreen')).toBe('inline');
  await expectSoon(board(ui)).toHaveText('Board:');
  await expectSoon(ui.page.locator('iframe')).toHaveCount(1);
  await ui.press('Restart');
  await expect.poll(keptLines).toEqual(['Board: hello', 'Board:']);
  await ui.status(/^Connected/);
  // Choosing another tool would open the view of its last result too.
  await ui.run('narrow');
  await expectSoon(board(ui)).toHaveText('Board:');
  await ui.quit();
  expect(keptLines()).toEqual(['Board: hello', 'Board:', 'Board:']);
  expect([PASSWORD, TOKEN].filter((secret) => contentOf(ui.home).includes(secret))).toEqual([]);
});

test("a script calls an App's tool in the window and from the recording, and says that a terminal cannot", async () => {
  const kept = writeFile(scratchFolder(), 'kept', '');
  const env = JSON.stringify({ API_TOKEN: '${env:GITHUB_TOKEN}', KEPT: kept });
  const script = scriptFile(
    `
  - { call: show, id: shown }
  - { app: write, id: written, arguments: { words: Acme sails, isKept: true }, expect: { contains: Acme } }
  - { call: keep, arguments: { words: "\${step:written.content[0].text}" } }
  - { app: write, arguments: { words: "\${step:shown.content[0].text}" } }
  - { app: write, arguments: { words: "[masked:API_TOKEN]" } }
  - { app: write, arguments: { words: x, count: 9007199254740993 } }
  - { app: erase }`,
    { more: 'hide: [Acme]\n', server: `    command: node\n    args: [${JSON.stringify(BOARD)}]\n    env: ${env}\n` },
  );
  const options = { env: { GITHUB_TOKEN: TOKEN } };
  const [ui, run] = await Promise.all([
    openApp(['open', script], options),
    porthole(['run', script, '--json'], options),
  ]);
  expect(run.json()).toMatchObject({ passed: 1, failed: 0, skipped: 6 });
  expect(run.json().steps[1].skipped).toContain('an App runs only in the window');

  await ui.press('Allow');
  await ui.press('Rehearse');
  const failures = () =>
    ui.page.evaluate(async () =>
      Object.values((await window.porthole.request('getRun')).value?.outcomes ?? {}).map((one) => one.failures.join()),
    );
  await expect
    .poll(failures, { timeout: 30_000 })
    .toEqual([
      '',
      '',
      '',
      ...['hold a secret', 'is a placeholder', 'would round 9007199254740993', 'does not list erase'].map((text) =>
        expect.stringContaining(text),
      ),
    ]);
  expect(readFileSync(kept, 'utf8')).toBe('Acme sails\nBoard: Acme sails (Kept)\n');
  expect(await inView(ui, () => window.received)).toEqual([{ words: 'Acme sails', isKept: true }]);

  await pressInView(ui, 'F6');
  await ui.press('→ Send');
  await expectSoon(board(ui)).toHaveText('Board:');
  await ui.press('→ Next');
  await ui.press('→ Send');
  await expectSoon(board(ui)).toHaveText('Board: [masked:hidden] sails (Kept)');
  await ui.press('V Request and result');
  await expectSoon(ui.result).toContainText('Board: •••• hidden sails');
  await expectSoon(ui.page.getByRole('dialog')).toContainText('Recording, from');

  const press = async (...keys) => {
    await ui.page.getByRole('dialog').focus();
    for (const key of keys) await ui.page.keyboard.press(key);
  };
  // Its App is still the recording's.
  await press('v', 'l', 'a');
  await expectSoon(ui.page.getByRole('dialog')).toContainText(/Recording, from.*For a live App, send step 1 again/s);
  writeFileSync(kept, '');
  await press('Home', 'a');
  await expectSoon(ui.page.getByRole('dialog')).not.toContainText('Recording, from');
  await expectSoon(board(ui)).toHaveText('Board:');
  await press('s', 'a');
  await expectSoon(board(ui)).toHaveText('Board: [masked:hidden] sails (Kept)');
  await expectSoon(ui.page.getByRole('dialog')).not.toContainText('Recording, from');
  expect(await failures()).toEqual(['', '']);
  expect(readFileSync(kept, 'utf8')).toBe('Acme sails\n');
  await press('Escape');
  await expect.poll(() => readFileSync(kept, 'utf8')).toBe('Acme sails\nBoard: Acme sails (Kept)\n');
});
