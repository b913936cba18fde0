import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { ERAS, everything, featurefulAt } from '../support/features.js';
import { commandOf } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

/** Returns a function that gives the pages opened so far. */
async function stubBrowser({ app }) {
  await app.evaluate(({ shell }) => {
    globalThis.opened = [];
    shell.openExternal = async (url) => void globalThis.opened.push(url);
  });
  return () => app.evaluate(() => globalThis.opened);
}

async function answersIn(ui) {
  await expectSoon(ui.result).toContainText('Answers: ');
  return JSON.parse(/Answers: (\{.*\})/.exec(await ui.result.textContent())[1]);
}

test.each(ERAS)('elicitation, sampling and roots in %s', async (revision) => {
  const ui = await openApp(['open', '--root', '.', ...featurefulAt(revision)]);
  const { page } = ui;
  const modern = revision === ERAS[1];
  const opened = await stubBrowser(ui);
  const dialog = page.getByRole('dialog');

  await ui.run('ask', { steps: 'form page sample tooled roots' });
  await expectSoon(dialog).toContainText('Who is travelling?');
  await expectSoon(dialog.getByLabel('seats', { exact: true })).toHaveValue('2');
  await ui.press('Accept');
  await expectSoon(ui.button('Send anyway')).toBeVisible();
  await dialog.getByLabel('name', { exact: true }).fill('Kit');
  if (modern) await expectAccessible(ui);
  await page.keyboard.press('Escape');
  await ui.press('Answer');
  await expectSoon(dialog.getByLabel('name', { exact: true })).toHaveValue('Kit');
  await page.keyboard.press('ControlOrMeta+Enter');

  await expectSoon(dialog).toContainText('The page is on pay.example.test');
  if (modern) await expectAccessible(ui);
  expect(await opened()).toEqual([]);
  await ui.press('Open in browser');
  if (modern) await ui.press('Continue');

  await expectSoon(dialog).toContainText(/Be brief.*Name a knot/s);
  await ui.field('Reply').fill('A bowline.');
  if (modern) await expectAccessible(ui);
  await ui.press('Send');
  await ui.press('Tool call');
  await dialog.getByLabel('name', { exact: true }).fill('hitch');
  await ui.press('Send');

  expect(await answersIn(ui)).toMatchObject({
    form: { action: 'accept', content: { name: 'Kit', seats: 2 } },
    page: { action: 'accept' },
    sample: { role: 'assistant', content: { type: 'text', text: 'A bowline.' } },
    tooled: { stopReason: 'toolUse', content: [{ type: 'tool_use', name: 'look_up', input: { name: 'hitch' } }] },
    roots: { roots: [{ uri: pathToFileURL(ui.home).href }] },
  });
  expect(await opened()).toEqual(['https://pay.example.test/fare?id=7']);

  await ui.run('ask', { steps: 'form page' });
  await dialog.getByRole('button', { name: 'Decline' }).click();
  await expectSoon(dialog).toContainText('Pay the fare.');
  await dialog.getByRole('button', { name: 'Cancel' }).click();
  expect(await answersIn(ui)).toEqual({ form: { action: 'decline' }, page: { action: 'cancel' } });

  await ui.run('ask', { steps: 'sample' });
  await ui.press('Reject');
  await expectSoon(ui.result).toContainText('rejected');

  await ui.run('ask', { steps: 'form' });
  const answer = dialog.getByRole('textbox').first();
  await answer.fill('half typed');
  await ui.press('Later');
  await ui.press('Cancel');
  await expectSoon(ui.button('Answer')).toBeHidden();
  await ui.run('ask', { steps: 'form' });
  await expectSoon(answer).toHaveValue('half typed');
  await ui.press('Later');
  await ui.press('Cancel');
  await expectSoon(ui.button('Answer')).toBeHidden();

  await ui.tab('Capabilities');
  await ui.field('root 1').fill('file:///harbour');
  await page.getByRole('checkbox', { name: /^sampling/ }).click();
  await ui.press('Restart now');
  await expectSoon(page.getByRole('table', { name: 'Client capabilities' })).toHaveText(/^elicitationform, urlroots/);
  await ui.tab(/^Tools/);
  await ui.run('ask', { steps: 'roots' });
  expect(await answersIn(ui)).toEqual({ roots: { roots: [{ uri: 'file:///harbour', name: 'harbour' }] } });
  await ui.run('ask', { steps: 'sample' });
  await expectSoon(ui.result).toContainText(/capabilit/);
});

test('server-everything: changed roots, a page named by an error, and sampling as a task', async () => {
  const ui = await openApp(['open', '--root', '.', ...commandOf(everything)]);
  const dialog = ui.page.getByRole('dialog');
  await stubBrowser(ui);
  await ui.tab('Capabilities');
  await ui.field('root 1').fill('file:///harbour');
  await ui.page.keyboard.press('Enter');
  await expectSoon(ui.rows('notifications/roots/list_changed')).toHaveCount(1);
  await ui.tab(/^Tools/);
  await ui.run('get-roots-list');
  await expectSoon(ui.result).toContainText('file:///harbour');

  await ui.run('trigger-sampling-request-async', { prompt: 'Name a knot.' });
  await ui.field('Reply').fill('A sheet bend.');
  await ui.press('Send');
  await expectSoon(ui.result).toContainText('A sheet bend.');

  await ui.choose('trigger-url-elicitation');
  await ui.field('url').fill('https://xn--pple-43d.example.test/');
  await ui.field('errorPath').selectOption('true');
  await ui.press('Run');
  await ui.press('Open in browser');
  await ui.press('Continue');
  await expectSoon(dialog.getByRole('alert')).toContainText('may imitate');
  await ui.press('Accept unopened');
  await expectSoon(ui.result).toContainText('accept');
});
