import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { ERAS, everything, featurefulAt, startFeatureful } from '../support/features.js';
import { commandOf, scripted } from '../support/servers.js';
import { contentOf } from '../support/scratch.js';
import { expectSoon, openApp } from '../support/window.js';

const pick = (ui, list, text) => ui.page.getByRole('listbox', { name: list }).getByText(text, { exact: true }).click();
const suggestions = (ui) => ui.page.getByRole('listbox', { name: 'Suggestions' }).getByRole('option');

test.each(ERAS)('resources, prompts, skills, changes and logs in %s', async (revision) => {
  const modern = revision === ERAS[1];
  const ui = await openApp(['open', ...(modern ? ['--url', await startFeatureful()] : featurefulAt(revision))]);
  const { page } = ui;
  await expectSoon(page.locator('.tool .item-icon')).toHaveJSProperty('naturalWidth', 1);
  await expectSoon(page.getByText('cacheable for 60 s, public')).toHaveCount(modern ? 1 : 0);

  await ui.tab('Resources');
  await pick(ui, 'Resources', 'Port');
  await ui.press('Read');
  await expectSoon(page.getByRole('alert')).toHaveText('This is required.');
  await ui.field('city').fill('L');
  await expectSoon(suggestions(ui)).toHaveText(['Lille', 'Lyon']);
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('Enter');
  await page.keyboard.press('Enter');
  await expectSoon(ui.result).toContainText('Welcome to ship://ports/Lyon');
  await pick(ui, 'Resources', 'Flag');
  await expectSoon(ui.result.getByRole('img')).toHaveJSProperty('naturalWidth', 1);
  await ui.press('Read another URI…');
  await ui.field('uri').fill('ship://nowhere');
  await page.keyboard.press('Control+Enter');
  await expectSoon(ui.result.getByRole('alert')).toContainText('resources/read failed');
  await pick(ui, 'Resources', 'Counter');
  await expectSoon(ui.result).toContainText('Count 0');

  if (modern) {
    await expectSoon(ui.result).toContainText('cacheable for 5 min, private');
    await ui.press('Subscribe');
    await expectSoon(page.getByRole('list', { name: 'Subscriptions' })).toContainText('0 updates');
    await ui.tab(/^Tools/);
    await ui.run('route', { region: 'north' });
    await expectSoon(ui.result).toContainText('Routed to north');
    await ui.run('bump');
    await ui.tab('Resources');
    await expectSoon(ui.result).toContainText('Count 1');
    await expectAccessible(ui);
    await ui.press('Unsubscribe');
    await expectSoon(page.getByRole('list', { name: 'Subscriptions' })).toBeHidden();

    await ui.press('Read another URI…');
    await ui.field('uri').fill(`ship://ports/ghp_${'a1B2c3'.repeat(6)}`);
    await ui.press('Subscribe');
    await expectSoon(page.getByRole('list', { name: 'Subscriptions' })).toContainText(/ship:..ports.(?!ghp_a1B2)/);
    await ui.press('Unsubscribe');
    await expectSoon(page.getByRole('list', { name: 'Subscriptions' })).toBeHidden();
  }

  await ui.tab('Prompts');
  await ui.field('country').click();
  await suggestions(ui).getByText('Peru').click();
  await ui.field('city').click();
  await expectSoon(suggestions(ui)).toHaveText(['Cusco', 'Lima']);
  if (modern) await expectAccessible(ui);
  await suggestions(ui).getByText('Lima').click();
  await ui.press('Get');
  await expectSoon(ui.result).toContainText('Plan a trip to Lima, Peru.');

  await ui.tab('Skills');
  await ui.press('Read');
  await expectSoon(ui.result).toContainText('Start with a bowline.');
  await ui.field('file').click();
  await suggestions(ui).getByText('hitches.md').click();
  await ui.press('Read');
  await expectSoon(ui.result).toContainText(/Verified.*A clove hitch slips/s);

  await ui.tab('Capabilities');
  await expectSoon(page.getByRole('region', { name: 'The server' })).toContainText(
    /featureful.*skills.*Mind the tide/s,
  );
  await page.getByLabel('Log level').selectOption('error');
  if (modern) await expectAccessible(ui);
  await ui.tab(/^Tools/);
  await ui.run('log');
  await expectSoon(ui.rows('a line at error')).toHaveCount(1);
  await expectSoon(ui.rows('a line at debug')).toHaveCount(0);
  await expectSoon(page.getByText('Your changes apply after')).toBeHidden();

  await ui.run('grow');
  await ui.press('1 added, 1 changed');
  await expectSoon(page.getByRole('dialog')).toContainText(/changed grow.*Adds a tool.*Has grown.*added sprout/s);
  if (modern) await expectAccessible(ui);
  await ui.press('Mark as seen');
  await expectSoon(ui.button('1 added, 1 changed')).toBeHidden();
  await ui.tab('Prompts 2');
  await expectSoon(ui.button('1 added')).toBeVisible();
});

test('subscriptions and tasks in 2025-11-25, on server-everything', async () => {
  const ui = await openApp(['open', ...commandOf(everything)]);
  const { page } = ui;
  await ui.run('simulate-research-query', { topic: 'tides' });
  await expectSoon(ui.result.getByRole('status')).toContainText(/Task \w+ working/);

  await ui.tab('Resources');
  await pick(ui, 'Resources', 'architecture.md');
  await expectSoon(ui.result).toContainText('Architecture');
  await ui.press('Subscribe');
  await expectSoon(page.getByRole('list', { name: 'Subscriptions' })).toContainText('0 updates');
  await ui.tab(/^Tools/);
  await ui.run('toggle-subscriber-updates');
  await ui.tab('Resources');
  await expectSoon(page.getByRole('list', { name: 'Subscriptions' })).toContainText(/[1-9] update/);
  await ui.press(/^Unsubscribe from/);
  await ui.filter('resources/');
  await expectSoon(ui.rows('resources/unsubscribe')).toHaveCount(1);

  await ui.tab('Tasks');
  await ui.press('Show result');
  await expectSoon(ui.result).toContainText('Research Report: tides');
  await expectSoon(page.getByRole('list', { name: 'Tasks' })).toContainText('simulate-research-query completed');
});

test('tasks as the extension: a result, a failure and a cancellation', async () => {
  const ui = await openApp(['open', ...featurefulAt(ERAS[1])]);
  const voyage = async (how) => {
    await ui.field('how').selectOption(how);
    await ui.press('Run');
  };
  await ui.choose('voyage');
  await voyage('finish');
  await expectSoon(ui.result).toContainText('Arrived alone');
  await voyage('fail');
  await expectSoon(ui.result).toContainText('ran aground');
  await voyage('linger');
  await expectSoon(ui.result.getByRole('status')).toContainText('working under way');
  await ui.tab('Tasks 1');
  await expectAccessible(ui);
  await ui.press('Cancel');
  const tasks = ui.page.getByRole('list', { name: 'Tasks' }).getByRole('listitem');
  await expectSoon(tasks).toHaveText([/cancelled/, /failed/, /completed/]);
  await ui.press('Show result');
  await expectSoon(ui.result).toContainText('Arrived alone');
});

test('earlier runs survive a restart, keep no secret, and go with their server', async () => {
  const secret = 'ghp_' + 'aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1zA3';
  const first = await openApp(['open', '--demo']);
  for (const text of ['ahoy', secret]) {
    await first.run('echo', { text });
    await expectSoon(first.result).toContainText(text === secret ? '••••' : text);
  }
  await expectSoon(first.button('1 earlier run')).toBeVisible();
  await first.quit();
  const data = join(first.home, 'data');
  expect(contentOf(join(data, 'runs'))).toContain('ahoy');
  expect(contentOf(data)).not.toContain(secret);

  const ui = await openApp(['open', '--demo'], { home: first.home });
  await ui.choose('echo');
  await ui.press('2 earlier runs');
  await expectAccessible(ui);
  await ui.press(/ahoy/);
  await expectSoon(ui.result).toContainText('ahoy');
  await expectSoon(ui.field('text')).toHaveValue('ahoy');
  await ui.press('2 earlier runs');
  await ui.press(/••••/);
  await expectSoon(ui.field('text')).toHaveValue('');

  // This capture's first secret gets the name that the earlier one had.
  const newer = 'ghp_' + 'zY9xW7vU5tS3rQ1pN0mL8kJ6hG4fE2dC1bA0';
  await ui.run('echo', { text: newer });
  await ui.result.getByTitle('Reveal this secret').click();
  await expectSoon(ui.result).toContainText(`whole secret, maybe cut or encoded here: ${newer}`);
  await ui.press(/earlier runs/);
  await ui.page
    .getByRole('button', { name: /•••• / })
    .filter({ hasText: /text.*••••/ })
    .last()
    .click();
  await expectSoon(ui.result.locator('span.chip')).toHaveText('•••• text');
  await expectSoon(ui.result.getByTitle('Reveal this secret')).toHaveCount(0);

  await ui.tab('Connection');
  await ui.press('Remove this server…');
  await ui.press('Remove');
  await ui.press(/^Recently removed/);
  await ui.press('Delete now…');
  await ui.press('Delete');
  await expect.poll(() => readdirSync(join(data, 'runs'))).toEqual([]);
});

test('a list that fails, completions that fail, and a tool that leaves the choice of a task', async () => {
  const server = scripted(({ reply, refuse, greeting, text }) => {
    const task = { taskId: 'first', status: 'completed' };
    const capabilities = { tools: {}, prompts: {}, completions: {}, tasks: { requests: { tools: { call: {} } } } };
    let listings = 0;
    return {
      initialize: ({ id }) => reply(id, { ...greeting, capabilities }),
      'tools/list': ({ id }) => reply(id, { tools: [{ name: 'act', execution: { taskSupport: 'optional' } }] }),
      'tools/call': ({ id, params }) => reply(id, params.task ? { task } : text('Done at once')),
      'tasks/get': ({ id }) => reply(id, task),
      'tasks/result': ({ id }) => reply(id, text('Done as a task')),
      'prompts/list': ({ id }) =>
        listings++
          ? reply(id, { prompts: [{ name: 'odd', arguments: [{ name: 'a' }, 7, null] }] })
          : refuse(id, -32603),
    };
  });
  const ui = await openApp(['open', ...commandOf(server)]);
  await ui.press('Run as a task');
  await expectSoon(ui.result).toContainText('Done as a task');
  await ui.tab('Prompts');
  await expectSoon(ui.page.getByRole('alert')).toContainText('prompts/list failed');
  await ui.press('Try again');
  await ui.field('a').click();
  await expectSoon(ui.page.getByText('No suggestions: completion/complete failed')).toBeVisible();
  await expectSoon(ui.page.getByRole('region', { name: 'Input' }).getByRole('textbox')).toHaveCount(1);
});
