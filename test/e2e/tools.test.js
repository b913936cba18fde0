import { test } from 'vitest';
import { commandOf, scripted } from '../support/servers.js';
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
  await ui.filter('is:error method:tools/call');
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
  await ui.field('How to send note').selectOption('null');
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

test('a long tuple is shown in part, and a faulty item shows wherever it is', async () => {
  const server = scripted(({ reply, text }) => {
    const row = { type: 'array', minItems: 51, prefixItems: Array(60).fill({ type: 'number' }) };
    const inputSchema = { type: 'object', properties: { row }, required: ['row'] };
    return {
      'tools/list': ({ id }) => reply(id, { tools: [{ name: 'act', inputSchema }] }),
      'tools/call': ({ id, params }) => reply(id, text(`sum ${params.arguments.row.reduce((a, b) => a + b)}`)),
    };
  });
  const ui = await openApp(['open', ...commandOf(server)]);
  await ui.press('Fill in: row');
  await expectSoon(ui.field('row[50]')).toBeHidden();
  for (let index = 0; index < 50; index++) await ui.field(`row[${index}]`).fill('1');
  await ui.press('Run');
  await ui.field('row[50]').pressSequentially('50');
  await expectSoon(ui.field('row[51]')).toBeHidden();
  await ui.press('Run');
  await expectSoon(ui.result).toContainText('sum 100');
  await ui.press(/Show more/);
  await expectSoon(ui.field('row[59]')).toBeVisible();
});

test('typing over coloured JSON replaces it, with no refused style', async () => {
  const ui = await openApp(['open', '--demo']);
  await ui.press('JSON');
  const editor = ui.page.locator('.cm-content');
  for (const text of ['"coloured"', 'plain', '{"text": "typed"}']) {
    await editor.press('ControlOrMeta+a');
    await editor.pressSequentially(text);
    await expectSoon(editor).toHaveText(text);
    await editor.fill(text);
    await expectSoon(editor).toHaveText(text);
  }
  await ui.press('Run');
  await expectSoon(ui.result).toContainText('typed');
});
