import { expect, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';
import { answerDialogs, openScript, scriptFile } from '../support/scripts.js';
import { scripted } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const request = (ui, name, input) =>
  ui.page.evaluate(async (args) => (await window.porthole.request(...args)).value, [name, input]);

async function command(ui, title) {
  await ui.page.getByRole('button', { name: /^Search or run/ }).click();
  await ui.page.keyboard.insertText(title);
  await ui.page.getByRole('dialog').getByRole('option', { name: title }).first().click();
}

async function restore(ui) {
  await ui.press(/^Recently removed/);
  await expectAccessible(ui);
  await ui.press('Restore');
  await expectSoon(ui.button(/^Recently removed/)).toBeHidden();
}

test('a typed secret outlives Withhold, a deleted row, an import and its server, and a call outlives quitting', async () => {
  const server = scripted(({ reply, text }) => {
    const string = { type: 'string' };
    const db = { type: 'object', properties: { host: string, port: { type: 'integer' }, password: string } };
    return {
      'tools/list': ({ id }) =>
        reply(id, {
          tools: [
            { name: 'query', inputSchema: { type: 'object', properties: { db }, required: ['db'] } },
            { name: 'token', inputSchema: { type: 'object' } },
          ],
        }),
      'tools/call': ({ id, params }) =>
        params.name === 'token' && reply(id, text(`ends in ${process.env.API_TOKEN?.slice(-3)}`)),
    };
  });
  const configWith = (API_TOKEN) =>
    JSON.stringify({ mcpServers: { shop: { command: server.command, args: server.arguments, env: { API_TOKEN } } } });
  const ui = await openApp();
  const dialog = ui.page.getByRole('dialog');
  const folder = scratchFolder();
  const file = writeFile(folder, 'mcp.json', configWith('made-up-token-old'));
  await answerDialogs(ui, file);
  const openImport = async () => {
    await command(ui, 'Import servers');
    await ui.press('Choose a file…');
  };
  await openImport();
  await ui.press('Import 1 server');
  await ui.tab('Environment');
  await ui.page.getByRole('option', { name: /^API_TOKEN / }).click();
  await ui.press('Withhold');
  await expectSoon(ui.button('Switch on variable 1')).toBeVisible();
  await ui.press('Undo my change');
  await expectSoon(ui.field('Value of variable 1')).toHaveValue('${secret:API_TOKEN}');
  await ui.press('Remove variable 1');
  await ui.press('Undo changes…');
  await expectSoon(dialog).toContainText('variable API_TOKENnot set${secret:API_TOKEN}');
  await expectAccessible(ui);
  await ui.press('Undo');
  await expectSoon(ui.field('Value of variable 1')).toHaveValue('${secret:API_TOKEN}');

  writeFile(folder, 'mcp.json', configWith('made-up-token-new'));
  await openImport();
  await expectSoon(dialog).toContainText(/changed since its import.*with another secret/);
  await dialog.getByRole('checkbox').check();
  await ui.press('Import 1 server');
  await expectSoon(dialog).toBeHidden();
  await command(ui, 'Undo changes…');
  await ui.press('Undo');
  await command(ui, 'Remove this server…');
  await ui.press('Remove');
  await restore(ui);
  await ui.press('Connect');
  await ui.tab('Tools');
  await ui.run('token');
  await expectSoon(ui.result).toContainText('ends in old');

  await ui.run('query', { 'db.host': 'db.invalid', 'db.port': '5432', 'db.password': 'made-up-password' });
  await expectSoon(ui.rows('query')).toBeVisible();
  await ui.quit();
  expect(contentOf(ui.home)).not.toMatch(/made-up-(token|password)/);
  const again = await openApp([], { home: ui.home });
  await again.press('Connect');
  await again.choose('query');
  for (const [name, value] of Object.entries({ host: 'db.invalid', port: '5432', password: '' }))
    await expectSoon(again.field(`db.${name}`)).toHaveValue(value);
  await expectSoon(again.button('1 earlier run')).toBeVisible();
});

test("a recording gives each step its own answer, keeps an App's clicks, and comes back with its script", async () => {
  const { command: program, arguments: args } = scripted(({ reply, text, greeting }) => {
    let count = 0;
    const tool = (name, _meta) => ({ name, inputSchema: { type: 'object' }, _meta });
    return {
      initialize: ({ id }) => reply(id, { ...greeting, capabilities: { tools: {}, resources: {} } }),
      'tools/list': ({ id }) =>
        reply(id, { tools: [tool('count'), tool('click'), tool('add', { ui: { resourceUri: 'ui://page' } })] }),
      'tools/call': ({ id, params: { name } }) => reply(id, text(`${name} gave ${name === 'add' ? ++count : count}`)),
      'resources/read': ({ id, params: { uri } }) =>
        reply(id, { contents: [{ uri, mimeType: 'text/html;profile=mcp-app', text: '<p>page</p>' }] }),
    };
  });
  const server = `    command: ${JSON.stringify(program)}\n    args: ${JSON.stringify(args)}\n`;
  const ui = await openApp();
  await openScript(ui, scriptFile(' [{ call: count }, { call: add }, { call: count }]', { server }));
  await ui.press('Allow');
  await expectSoon(ui.button('Rehearse')).toBeEnabled();
  const [{ id: scriptId }] = await request(ui, 'listScripts');
  const click = async (index) => {
    const { key } = (await request(ui, 'getScript', { scriptId })).steps[index];
    const { viewId } = await request(ui, 'openView', { scriptId, key });
    const params = { name: 'click' };
    const text = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params });
    await request(ui, 'noteViewMessage', { viewId, dir: 'in', text });
    return request(ui, 'requestForView', { viewId, method: 'tools/call', params: JSON.stringify(params) });
  };
  // One more than are kept.
  for (let rehearsal = 0; rehearsal < 6; rehearsal++) {
    await request(ui, 'runScript', { scriptId, purpose: 'rehearsal' });
    if (rehearsal === 0) expect(await click(1)).toContain('click gave 1');
  }
  await ui.press('Stop');
  await command(ui, 'Remove this script…');
  await ui.press('Remove');
  await restore(ui);

  await command(ui, 'Remove the step');
  await expect.poll(async () => (await request(ui, 'getScript', { scriptId })).steps.length).toBe(2);
  await ui.press('Present the recording');
  await ui.press('→ Send');
  await expectSoon(ui.page.frameLocator('iframe').locator('p')).toHaveText('page');
  expect(await click(0)).toContain('click gave 1');
  await ui.press(/^→/);
  await ui.press('→ Send');
  await expectSoon(ui.page.getByRole('dialog').getByRole('region', { name: 'Result' })).toContainText('count gave 1');
});
