import { expect, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { startModel } from '../support/model.js';
import { packageScript } from '../support/paths.js';
import { contentOf } from '../support/scratch.js';
import { commandOf, nodeServer, scripted } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const KEY = 'made-up-key-7Hq2Lx90ZpWm';

/** Its tool asks for sampling, and returns the call and the answer as they came. */
const shop = () =>
  scripted(({ reply, text, write }) => {
    let finish;
    const params = { maxTokens: 50, messages: [{ role: 'user', content: { type: 'text', text: 'Write a receipt' } }] };
    return {
      'tools/list': ({ id }) => reply(id, { tools: [{ name: 'refund', inputSchema: { type: 'object' } }] }),
      'tools/call': ({ id }, line) => {
        finish = ({ result }) => reply(id, text(`${/\d{20}/.exec(line)}: ${result.content.text} by ${result.model}`));
        write(`${JSON.stringify({ jsonrpc: '2.0', id: 'q', method: 'sampling/createMessage', params })}\n`);
      },
      response: (message) => finish(message),
    };
  });

const idle = () =>
  scripted(({ reply }) => ({
    'tools/list': ({ id }) => reply(id, { tools: [{ name: 'never_called', inputSchema: { type: 'object' } }] }),
  }));

test('a conversation over two servers, and its replay as a script with the model gone', async () => {
  const time = { calls: [['get-time', '{}']] };
  const refund = { calls: [['refund', '{"order":12345678901234567890}']] };
  const model = await startModel([
    time,
    refund,
    { text: 'It is **late**. <b>No refund</b> was made.' },
    refund,
    { text: 'Thank you' },
    { text: 'The refund is ', hangs: true },
    { status: 429, error: 'Too many requests' },
    time,
    { text: 'It is noon.' },
    refund,
    { text: 'It was **refunded**.' },
  ]);
  const ui = await openApp(['open', ...commandOf(nodeServer(packageScript('server-basic-vanillajs'), '--stdio'))]);
  const { page } = ui;
  // The test speaks for the App, whose own client would complain of answers that it did not ask for.
  await page.addInitScript(() =>
    window.addEventListener('message', (event) => event.data.id > 900 && event.stopImmediatePropagation()),
  );
  await ui.status(/^Connected/);
  await ui.add(shop());
  await ui.status(/^Connected/);
  await ui.add(idle());
  await ui.status(/^Connected/);
  await ui.press('Chat');
  await ui.press('Choose a model');
  await ui.field('Address').fill(model.url);
  await ui.field('Model name').fill('stand-in');
  await ui.field('Key').fill(KEY);
  await ui.press('Save');
  await expectSoon(page.getByText(`go to ${model.url}`)).toBeVisible();
  await expectSoon(page.getByText('key is kept only until Porthole quits')).toBeVisible();
  expect(model.requests).toEqual([]);

  const log = page.getByRole('log', { name: 'Conversation' });
  const say = async (text) => {
    await ui.field('Message').fill(text);
    await ui.press('Send');
  };
  const shownTime = page.frameLocator('iframe').locator('#server-time');
  await say(`Tell the time, and refund my order. My key is ${KEY}`);
  await ui.press('Approve');
  await expectSoon(shownTime).toHaveText(/^\d{4}-/);
  await expectSoon(ui.field('Call of refund')).toContainText('12345678901234567890');
  await expectAccessible(ui);
  await page.keyboard.press('ControlOrMeta+k');
  await page.keyboard.type("Refuse the model's call");
  await page.keyboard.press('Enter');
  await expectSoon(log.locator('.markdown strong')).toHaveText('late');
  await expectSoon(log).toContainText('<b>No refund</b> was made.');
  await expectSoon(page.getByText('In all: 300 tokens in, 30 out')).toBeVisible();
  // Its App keeps its state while the chat is out of sight.
  await shownTime.evaluate((element) => (element.dataset.marked = 'yes'));
  await log.getByRole('button', { name: 'Traffic' }).first().click();
  await page.getByRole('button', { name: 'Chat', exact: true }).click();
  await expectSoon(log.frameLocator('iframe').locator('#server-time')).toHaveAttribute('data-marked', 'yes');
  await ui.press('What was sent');
  await expectSoon(ui.option('Request')).toContainText('The user did not allow this call');
  await ui.press('Close');

  await shownTime.evaluate(() => {
    const post = (id, method, text) =>
      window.parent.postMessage(
        { jsonrpc: '2.0', id, method, params: { role: 'user', content: [{ type: 'text', text }] } },
        '*',
      );
    post(901, 'ui/update-model-context', 'Stale');
    post(902, 'ui/update-model-context', 'The clock is open');
    post(903, 'ui/message', 'Go ahead after all');
  });
  await expectSoon(log).toContainText('goes with your next message: The clock is open');
  await ui.press('Send to the model');
  await expectSoon(log).toContainText('the model was sent: The clock is open');
  await ui.press('Allow this tool');
  await ui.field('Reply').fill('[masked:NONE]');
  await page.getByRole('dialog').getByRole('button', { name: /^Send/ }).click();
  await expectSoon(page.getByRole('dialog')).toContainText('is a placeholder, and not the value');
  await ui.field('Reply').fill('');
  await ui.press('Draft with the model');
  await expectSoon(ui.field('Reply')).toHaveValue('Thank you');
  await page.getByRole('dialog').getByRole('button', { name: /^Send/ }).click();
  await expectSoon(log).toContainText('12345678901234567890: Thank you by stand-in');
  await expectSoon(log).toContainText('The refund is');
  await ui.press('Stop');
  await expectSoon(log).toContainText('Model: stopped');
  await expectSoon(ui.button(/^Ask again before refund/)).toBeVisible();
  await say('And now?');
  await expectSoon(log).toContainText('The provider is limiting your requests');
  expect(model.requests.at(-1).raw.match(/Stale|The clock is open.{4}Go ahead|The clock/g)).toEqual([
    'The clock is open\\n\\nGo ahead',
  ]);
  expect(model.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect(model.requests.map(({ raw }) => raw).join() + contentOf(ui.home)).not.toContain(KEY);

  await ui.press('Save as script');
  await expectSoon(log).toBeHidden();
  await expectSoon(page.getByText('Go ahead after all').first()).toBeVisible();
  await ui.press('Rehearse');
  await expectSoon(ui.button('Present the recording')).toBeEnabled();
  expect(model.requests.at(-1).headers.authorization).toBe(`Bearer ${KEY}`);
  expect(model.requests.at(-1).raw).toContain('never_called');
  model.stop();
  await ui.press('Present the recording');
  await ui.press('→ Send');
  await expectSoon(page.getByRole('dialog')).toContainText(/in 1 of 1 try.*It is noon\./s);
  await expectSoon(page.getByRole('dialog').getByRole('group', { name: "The model's answer" })).toHaveText(
    'It is noon.',
  );
  await expectSoon(page.getByRole('dialog').frameLocator('iframe').locator('#server-time')).toHaveText(/^\d{4}-/);
  for (const _ of [1, 2]) await page.keyboard.press('PageDown');
  await expectSoon(page.getByRole('dialog')).toContainText(
    /The model called refund.*It was refunded\..*Thank you by stand-in/s,
  );
});
