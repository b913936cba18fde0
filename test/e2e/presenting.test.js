import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { porthole } from '../support/cli.js';
import { featureful } from '../support/features.js';
import { packageScript, root } from '../support/paths.js';
import { captureOf } from '../support/recordings.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';
import { answerDialogs, openScript, scriptFile } from '../support/scripts.js';
import { scripted } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const TOKEN = 'ghp_madeUp0123456789madeUp0123456789abcd';

const slideOf = ({ page }) => page.getByRole('dialog', { name: 'Presenter' });
const summaryOf = ({ page }) => page.locator('main .banner');
const stepsOf = ({ page }) => page.getByRole('listbox', { name: "The script's steps" }).getByRole('option');

async function menu(ui, label, item) {
  await ui.press(label);
  await ui.page.getByRole('menuitem', { name: item, exact: true }).click();
}

test('a rehearsal is presented after its server is gone, and no step shows anything private', async () => {
  const home = scratchFolder();
  const started = join(home, 'started');
  const server = writeFile(
    home,
    'everything.mjs',
    `(await import('node:fs')).writeFileSync(${JSON.stringify(started)}, '');
await import(${JSON.stringify(pathToFileURL(packageScript('server-everything')).href)});`,
  );
  const script = scriptFile(
    `
  - { title: Greet Globex, id: hello, call: echo, arguments: { message: "GLOBEX pays with \${secret:CARD}" } }
  - { title: Show the environment, note: It holds a token., call: get-env }
  - { title: Use the greeting, call: echo, arguments: { message: "Again, \${step:hello.content[0].text}" } }
  - { title: Wait, call: trigger-long-running-operation, arguments: { duration: 0.4, steps: 2 } }
  - { title: A picture, call: get-tiny-image }
  - { title: A resource, read: "demo://resource/dynamic/text/1" }
  - { title: A prompt, prompt: args-prompt, arguments: { city: Globexville } }`,
    {
      folder: home,
      more: 'hide: [Globex]\n',
      server: `    command: node\n    args: [everything.mjs]\n    env: { API_TOKEN: "\${env:GITHUB_TOKEN}", PASSWORD: typed-in-the-file }\n`,
    },
  );
  const ui = await openApp(['open', script], {
    home,
    env: { GITHUB_TOKEN: TOKEN, CARD: 'card-4242-4242', USER: 'marlinspike' },
  });
  const { page } = ui;
  await expectSoon(page.getByRole('region', { name: 'main' })).toContainText(
    /node everything.mjs.*Is given your\$\{env:GITHUB_TOKEN\}/s,
  );
  await expectSoon(ui.button('Rehearse')).toBeDisabled();
  expect(existsSync(started)).toBe(false);
  await expectAccessible(ui);
  await ui.press('Allow');
  await ui.press('Rehearse');
  await expectSoon(summaryOf(ui)).toContainText('7 steps passed');
  await expectSoon(ui.button('Stop')).toBeHidden();
  await expectAccessible(ui);

  rmSync(server);
  rmSync(started);
  await ui.press('Check');
  await expectSoon(summaryOf(ui)).toContainText(/7 steps would fail. The recording still has an answer for each/);
  await ui.press('Rehearse');
  await expectSoon(summaryOf(ui)).toContainText('1 step failed. 6 steps did not run.');

  await page.keyboard.press('F6');
  const slide = slideOf(ui);
  const isPrivate = new RegExp(`madeUp|4242-4242|typed-in-the-file|globex|marlinspike|${home}`, 'i');
  const answers = [
    /Echo: •••• hidden pays with •••• CARD/,
    /HOME.*•••• home/s,
    /Again, Echo/,
    /completed/,
    /image\/png/,
    /Resource 1/,
    /weather in/,
  ];
  for (const [index, answer] of answers.entries()) {
    await expectSoon(slide).toContainText(`${index + 1} of 7`);
    expect(await slide.innerText()).not.toMatch(isPrivate);
    await page.keyboard.press('PageDown');
    await expectSoon(slide.getByRole('region', { name: 'Result' })).toContainText(answer);
    await expectSoon(slide.getByRole('status')).toContainText('Recording, from today');
    expect(await page.locator('body').innerText()).not.toMatch(isPrivate);
    if (index === 1) await expectAccessible(ui);
    await page.keyboard.press('ArrowRight');
  }
  await expectSoon(slide).toContainText('That was the last step.');
  await expectSoon(ui.button('→ Next')).toBeHidden();
  await page.keyboard.press('t');
  await expectSoon(ui.rows('prompts/get')).toBeVisible();
  await page.keyboard.press('Control+k');
  await expectSoon(page.getByRole('dialog')).toHaveCount(1);
  await page.keyboard.press('Escape');
  await page.keyboard.press('Escape');
  await expectSoon(slide).toBeHidden();
  expect(existsSync(started)).toBe(false);

  // The presentation's capture holds all that its traffic and its folded values could have shown.
  const captures = join(home, 'data', 'captures');
  const shown = readFileSync(
    join(
      captures,
      readdirSync(captures).find((name) => name.includes('presentation')),
    ),
    'utf8',
  );
  expect(shown).toContain('notifications/progress');
  expect(shown).not.toMatch(isPrivate);
  expect(contentOf(join(home, 'data', 'scripts'))).not.toMatch(/madeUp|4242-4242|typed-in-the-file/);

  await page.keyboard.press('F5');
  await expectSoon(slide).toContainText('Not sent yet.');
  await page.keyboard.press('Space');
  await expectSoon(slide).toContainText("Press R for the rehearsal's answer.");
  await expectSoon(slide).toContainText('Cannot find module');
  expect(await slide.innerText()).not.toMatch(isPrivate);
  await page.keyboard.press('r');
  await expectSoon(slide).toContainText(/Recording, from.*Echo: •••• hidden/s);
});

test('calls are saved, ordered and chained without a secret in the file, which then runs as a test', async () => {
  const ui = await openApp(['open', '--demo']);
  const { page } = ui;
  const save = async (title) => {
    await page.getByRole('dialog').getByLabel('Title').fill(title);
    await ui.press('Save');
    await expectSoon(page.getByRole('dialog')).toBeHidden();
  };
  await ui.choose('echo');
  await ui.field('text').fill(`${TOKEN} \${env:HOME}`);
  await ui.press('Save call…');
  await expectAccessible(ui);
  await save('Say it');
  await ui.run('find_orders', { limit: '1' });
  await ui.rows('tools/call').click();
  await ui.detail.getByRole('button', { name: 'Save call…' }).click();
  await save('Find one');

  await page.getByRole('navigation').getByRole('button', { name: 'Demo server', exact: true }).click();
  await stepsOf(ui).last().click();
  await ui.press('Move the step up');
  await expectSoon(stepsOf(ui)).toHaveText([/Find one/, /Say it/]);
  await ui.press('Remove the step');
  await expectSoon(stepsOf(ui)).toHaveCount(1);
  await ui.press('Undo');
  await ui.press('Rehearse');
  await expectSoon(summaryOf(ui)).toContainText('2 steps passed');
  await stepsOf(ui).last().click();
  await expectSoon(ui.result).toContainText('•••• text ${env:HOME}');

  const typed = await ui.field('Arguments').inputValue();
  await ui.field('Arguments').fill('{"text": ');
  await ui.field('Note').fill('Chained.');
  await expectSoon(page.getByRole('alert')).toContainText('Not saved. The input is not valid JSON');
  await ui.field('Arguments').fill(typed);
  await ui.field('Arguments').evaluate((box) => box.setSelectionRange(box.value.length - 3, box.value.length - 3));
  await ui
    .field('Insert a value from an earlier result')
    .selectOption('${step:find_orders.structuredContent.orders[0].item}');
  await ui.field('Texts that the result contains, one a line').fill('Brass porthole');
  await ui.press('Rehearse');
  await expectSoon(ui.result).toContainText('${env:HOME}Brass porthole');
  await menu(ui, 'More about this script', 'Compare the last two rehearsals');
  await expectSoon(page.getByRole('dialog')).toContainText('Brass porthole');
  await expectAccessible(ui);
  await ui.press('Close');

  const kept = join(scratchFolder(), 'kept.porthole.yaml');
  await answerDialogs(ui, kept);
  await menu(ui, 'More about this script', 'Move the file to a folder of yours…');
  await expect.poll(() => existsSync(kept)).toBe(true);
  const text = readFileSync(kept, 'utf8');
  expect(text).toContain('text: ${secret:text} $${env:HOME}${step:find_orders.');
  expect(text + contentOf(join(ui.home, 'data', 'scripts'))).not.toContain('madeUp');
  expect((await porthole(['run', kept], { env: { text: 'from CI' } })).stdout).toContain('2 passed');

  writeFileSync(kept, text.replace('demo: stdio', 'command: other'));
  await expectSoon(ui.button('Allow')).toBeVisible();
  writeFileSync(kept, text.replace('call: echo', 'cal: echo'));
  await expectSoon(page.getByRole('alert')).toContainText(/line \d+: steps\[1\].cal is not a key/);
});

test('the tour is presented live with one key, in large type, and nothing can be revealed meanwhile', async () => {
  const ui = await openApp(['open', '--demo'], { env: { GITHUB_TOKEN: TOKEN } });
  const { page } = ui;
  await ui.status(/Connected/);
  const reveal = () =>
    page.evaluate(async () => {
      const [{ profile, captureId }] = (await window.porthole.request('getState')).value.servers;
      return window.porthole.request('revealSecret', { serverId: profile.id, captureId, name: 'GITHUB_TOKEN' });
    });
  await ui.press('Take the tour');
  const slide = slideOf(ui);
  await expectSoon(slide).toContainText('A tour of Porthole');
  await page.keyboard.press('ArrowRight');
  expect((await reveal()).problem.message).toContain('while presenting');
  await page.setViewportSize({ width: 1280, height: 720 });
  const pixels = (element) => Number.parseFloat(getComputedStyle(element).fontSize) * element.currentCSSZoom;
  await expect.poll(() => slide.locator('.slide-note').evaluate(pixels)).toBeGreaterThan(20);
  for (const answer of [
    /7 tools.*find_orders status, limit/s,
    /Found 1 of 4/,
    /Next to ship: Storm lantern/,
    /Survived 1 dropped stream.*Counted to 8/s,
    /The audit's verdict: .*with decoys.*Leak: .*GITHUB_TOKEN/s,
  ]) {
    await page.keyboard.press('ArrowRight');
    await expectSoon(slide.getByRole('region', { name: 'Result' })).toContainText(answer);
    await expectSoon(slide.getByRole('alert')).toHaveCount(0);
    await page.keyboard.press('ArrowRight');
  }
  await expectSoon(slide).toContainText('Reload on save');
  for (const key of ['Home', 'ArrowRight', 'ArrowRight']) await page.keyboard.press(key);
  await expectSoon(slide).toContainText('Found 1 of 4');
  await page.keyboard.press('b');
  await expectSoon(slide.getByRole('heading', { level: 1 })).toBeHidden();
  await page.keyboard.press('Escape');
  await ui.press('Esc Leave');
  await expectSoon(slide).toBeHidden();
  expect((await reveal()).value).toBe(TOKEN);
});

test('a capture acts as a server in the app, and as the rehearsal of a stored script; a rehearsal in format 1 presents', async () => {
  const home = scratchFolder();
  const [capture, script] = [join(home, 'run.jsonl'), join(home, 'orders.porthole.yaml')];
  const samples = join(root, 'test', 'fixtures', 'format-1');
  copyFileSync(join(samples, 'orders.porthole.yaml'), script);
  mkdirSync(join(home, 'data', 'scripts'), { recursive: true });
  copyFileSync(join(samples, 'scripts', 'script-1.json'), join(home, 'data', 'scripts', 'script-1.json'));
  const rehearsed = (name) => readFileSync(join(root, 'test', 'fixtures', 'format-1-rehearsal', name), 'utf8');
  const stored = JSON.parse(rehearsed('script.json'));
  stored.path = writeFile(home, 'earlier/orders.porthole.yaml', readFileSync(script));
  stored.rehearsals[0].path = writeFile(home, 'earlier/run.jsonl', rehearsed('run.jsonl'));
  writeFile(home, 'data/scripts/script-2.json', JSON.stringify(stored));
  await porthole(['run', script, '--capture', capture]);
  await porthole(['list', 'tools', '--capture', capture, '--', process.execPath, packageScript('server-memory')]);
  const ui = await openApp(['open', capture], { home });
  await menu(ui, 'Export and more', 'Check this capture');
  await ui.press('memory-server');
  await expectSoon(ui.page.getByRole('dialog', { name: 'Checks of memory-server' })).toContainText('for 9 tools');
  await ui.press('Close');
  await menu(ui, 'Export and more', 'Replay as a server');
  await ui.press('porthole-demo');
  await ui.run('fail');
  await expectSoon(ui.result).toContainText('This tool always fails.');
  await ui.run('echo', { text: 'never said' });
  await expectSoon(ui.result).toContainText('The nearest is tools/call echo {"text":"Order 1043"}');

  await ui.press('A script that has moved');
  await expectSoon(ui.page.getByRole('alert')).toContainText('cannot be read');
  await openScript(ui, script);
  await ui.press('Allow');
  await answerDialogs(ui, capture);
  await menu(ui, 'More about this script', 'Use a capture as the rehearsal…');
  await ui.press('Present the recording');
  await ui.press('→ Send');
  await expectSoon(slideOf(ui)).toContainText(/Recording, from.*Found 2 of 4/s);
  await ui.press('Esc Leave');

  await openScript(ui, stored.path);
  await ui.press('Allow');
  await expectSoon(ui.page.getByText(/^Rehearsed/)).not.toContainText('except');
  await ui.press('Present the recording');
  await ui.press('→ Send');
  await expectSoon(slideOf(ui)).toContainText(/Recording, from.*Found 2 of 4/s);
});

test('a live step that hangs is sent once, however often the key is pressed, and R takes over', async () => {
  const home = scratchFolder();
  const calls = join(home, 'calls');
  const server = scripted(
    ({ reply, text, load }, log) => ({
      'tools/call'({ id, params }) {
        const { appendFileSync, readFileSync: read } = load('node:fs');
        appendFileSync(log, `${params.name} `);
        if (params.name === 'use') reply(id, text(`Used ${params.arguments.id}`));
        else if (read(log, 'utf8') === 'make ') reply(id, text('id-7'));
      },
    }),
    calls,
  );
  const script = scriptFile(
    ' [{ id: made, call: make }, { call: use, arguments: { id: "${step:made.content[0].text}" } }]',
    { server: `    command: node\n    args: ${JSON.stringify(server.arguments)}\n` },
  );
  const ui = await openApp(['open', 'absent.porthole.yaml'], { home });
  await expectSoon(ui.page.getByRole('alert')).toContainText('absent.porthole.yaml cannot be read');
  await openScript(ui, script);
  await ui.press('Allow');
  await ui.press('Rehearse');
  await expectSoon(ui.button('Present the recording')).toBeEnabled();
  await ui.press('Present');
  const slide = slideOf(ui);
  await expectSoon(slide).toContainText('Not sent yet.');
  for (const _ of [1, 2, 3]) await ui.page.keyboard.press('PageDown');
  await expect.poll(() => readFileSync(calls, 'utf8'), { timeout: 20_000 }).toBe('make use make ');
  await ui.page.keyboard.press('r');
  await expectSoon(slide).toContainText(/Recording, from.*id-7/s);
  await ui.press('→ Next');
  await ui.page.keyboard.press('Enter');
  await expectSoon(slide).toContainText('Used id-7');
  await expectSoon(slide.getByRole('status')).toBeHidden();
  expect(readFileSync(calls, 'utf8')).toBe('make use make use ');
});

test('a read and a prompt are saved from their forms', async () => {
  const ui = await openApp(['open', '--demo']);
  for (const [tab, item] of [
    ['Resources', 'orders'],
    ['Prompts', 'summarize_orders'],
  ]) {
    await ui.tab(tab);
    await ui.page.getByRole('listbox', { name: tab }).getByText(item).first().click();
    await ui.press('Save call…');
    await ui.press('Save');
    await expectSoon(ui.page.getByRole('dialog')).toBeHidden();
  }
  await ui.page.getByRole('navigation').getByRole('button', { name: 'Demo server', exact: true }).click();
  await ui.press('Run this step');
  await expectSoon(ui.result).toContainText('Brass porthole');
  await ui.press('Check');
  await expectSoon(stepsOf(ui)).toHaveText([/demo:\/\/orders.*passes/, /summarize_orders.*passes/]);
});

test.each([
  ['the window closes', ({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close()],
  ['the app quits', ({ app }) => app.quit()],
])('text still being typed reaches the file when %s', async (_, leave) => {
  const script = scriptFile('\n  - { call: echo, arguments: { text: a } }');
  const ui = await openApp(['open', script]);
  await ui.press('Allow');
  await ui.field('Title').fill('Typed first');
  await ui.field('Note').fill('Typed last');
  const closed = ui.app.waitForEvent('close');
  await ui.app.evaluate(leave);
  await closed;
  expect(readFileSync(script, 'utf8')).toMatch(/Typed first.*Typed last/s);
});

test("Traffic compares its capture with another, the older one as 'before'", async () => {
  const [older, newer] = ['tea', 'coffee'].map((text) =>
    captureOf([['tools/call', { name: 'order' }, { content: [{ type: 'text', text }] }]]),
  );
  writeFileSync(older, readFileSync(older, 'utf8').replace('2027-01-02', '2027-01-01'));
  const ui = await openApp(['open', older]);
  const dialog = ui.page.getByRole('dialog');
  const compareWith = async (path) => {
    await answerDialogs(ui, path);
    await menu(ui, 'Export and more', 'Compare with another capture…');
  };
  await compareWith(newer);
  await expectSoon(dialog).toContainText(/1 of 1 answer changed.*tools\/call order.*content\[0\].text"tea""coffee"/s);
  await expectAccessible(ui);
  await ui.page.keyboard.press('Escape');
  await compareWith(older);
  await expectSoon(dialog).toContainText('None of 1 answer changed.');
  await ui.page.keyboard.press('Escape');
  await compareWith(writeFile(scratchFolder(), 'notes.jsonl', 'no capture\n'));
  await expectSoon(ui.page.getByRole('alert')).toContainText('notes.jsonl');
});

test("the recording shows a task's result, which a later live step can use", async () => {
  const script = scriptFile(
    `
  - { id: trip, call: voyage, arguments: { how: finish } }
  - { call: route, arguments: { region: "\${step:trip.content[0].text}" }, expect: { contains: Routed } }`,
    {
      server: `    command: ${JSON.stringify(featureful.command)}\n    args: ${JSON.stringify(featureful.arguments)}\n`,
    },
  );
  const ui = await openApp(['open', script]);
  await ui.press('Allow');
  await ui.press('Rehearse');
  await expectSoon(summaryOf(ui)).toContainText('2 steps passed');
  await ui.press('Present the recording');
  await ui.press('→ Send');
  const result = slideOf(ui).getByRole('region', { name: 'Result' });
  await expectSoon(result).toContainText('Arrived alone');
  await expectSoon(result).not.toContainText('taskId');
  for (const key of ['l', 'ArrowRight', 'ArrowRight']) await ui.page.keyboard.press(key);
  await expectSoon(result).toContainText('Routed');
  await expectSoon(slideOf(ui)).toContainText('Arrived alone');
});
