import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { connectAsHost, entryOf, exerciseEverything, startHttpTap, writeConfig } from '../support/configs.js';
import { packageScript } from '../support/paths.js';
import { scratchFolder } from '../support/scratch.js';
import { nodeServer, scripted, startEverything } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const entryIn = (file) => JSON.parse(readFileSync(file, 'utf8')).mcpServers.shop;

test("the SDK's client talks to server-everything through both kinds of tap, and the window shows it live", async () => {
  const home = scratchFolder();
  const file = writeConfig(home, '.cursor/mcp.json', { shop: entryOf(nodeServer(packageScript('server-everything'))) });
  const before = readFileSync(file, 'utf8');
  const direct = await exerciseEverything(await connectAsHost(entryIn(file)));
  const ui = await openApp([], { home });
  async function watch(client, name) {
    expect(await exerciseEverything(client)).toEqual(direct);
    await ui.press(name);
    await expectSoon(ui.rows('tools/list').last()).toBeVisible();
    await client.callTool({ name: 'echo', arguments: { message: 'while you watch' } });
    await expectSoon(ui.rows('while you watch').first()).toBeVisible();
  }

  await ui.press('Configs on this machine');
  await ui.press('Tap shop');
  await expectSoon(ui.field('Changes to the config')).toContainText('"tap",');
  expect(readFileSync(file, 'utf8')).toBe(before);
  await expectAccessible(ui);
  await ui.press('Change the config');
  await expectSoon(ui.button('Remove the tap of shop')).toBeVisible();
  const client = await connectAsHost(entryIn(file));
  await watch(client, 'shop (tapped in Cursor) live');
  await client.close();
  await expectSoon(ui.button(/ live$/)).toBeHidden();

  const { url } = await startHttpTap(['--url', await startEverything('streamableHttp'), '--name', 'remote'], { home });
  await watch(await connectAsHost(url), 'remote (tapped) live');

  await ui.press('Configs on this machine');
  await ui.press('Remove the tap of shop');
  await ui.press('Change the config');
  await expectSoon(ui.button('Tap shop')).toBeVisible();
  expect(readFileSync(file, 'utf8')).toBe(before);
});

test('works in my terminal, fails in my host: tap, compare, search, mend', async () => {
  const home = scratchFolder();
  const server = scripted(() => (process.env.SHOP_REGION ? {} : process.exit(1)));
  const file = writeConfig(home, '.config/Claude/claude_desktop_config.json', { shop: entryOf(server) });
  const ui = await openApp([], { home, env: { SHOP_REGION: 'eu', SHOP_TOKEN: 'made-up-1234' } });
  await ui.press('Configs on this machine');
  await ui.press('Why does it fail? shop');
  await expectSoon(ui.page.getByText('no tap has recorded it yet')).toBeVisible();
  await ui.press('Tap this server…');
  await ui.press('Change the config');
  await expectSoon(ui.button('Remove the tap…')).toBeVisible();
  await expect(connectAsHost(entryIn(file))).rejects.toThrow();

  await expectSoon(ui.page.getByRole('row', { name: 'SHOP_REGION not set eu' })).toBeVisible();
  await ui.press('Find the difference that matters');
  await expectSoon(ui.field('What matters')).toContainText('Claude Desktop does not pass SHOP_REGION');
  await expectAccessible(ui);
  await ui.press('Change the config');
  await expectSoon(ui.page.getByText('Changed. Restart')).toBeVisible();
  expect((await (await connectAsHost(entryIn(file))).listTools()).tools).toHaveLength(1);
  expect(await ui.page.content()).not.toContain('made-up');
});
