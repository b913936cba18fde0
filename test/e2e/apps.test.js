import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { packageScript } from '../support/paths.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { openScript, scriptFile } from '../support/scripts.js';
import { commandOf, nodeServer, scripted } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const TOKEN = 'ghp_madeUp0123456789madeUp0123456789abcd';
const viewOf = ({ page }) => page.frameLocator('iframe[title="MCP App"]');
const frameOf = ({ page }) => page.frames().find((frame) => frame.url().startsWith('porthole-view:'));

/** A stand-in for a web service, which counts its visits. */
async function listener() {
  const visits = [];
  const server = createServer((request, response) => {
    visits.push(request.url);
    response.writeHead(200, { 'access-control-allow-origin': '*' }).end('reached');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { visits, origin: `http://127.0.0.1:${server.address().port}` };
}

test('a view gets its result, calls its server, follows the theme, and shows in Traffic', async () => {
  const ui = await openApp(['open', ...commandOf(nodeServer(packageScript('server-basic-vanillajs'), '--stdio'))]);
  await ui.run('get-time');
  const view = viewOf(ui);
  const time = view.locator('#server-time');
  await expectSoon(time).toHaveText(/^\d{4}-/);
  const first = await time.innerText();
  await view.getByRole('button', { name: 'Get Server Time' }).click();
  await expectSoon(time).not.toHaveText(first);
  await view.getByRole('button', { name: 'Send Message' }).click();
  await expectSoon(ui.result).toContainText('which no model gets here: This is message text.');
  await view.getByRole('button', { name: 'Open Link' }).click();
  await expectSoon(ui.result).toContainText('The view offers a link: https://modelcontextprotocol.io/');
  for (const colorScheme of ['dark', 'light']) {
    await ui.page.emulateMedia({ colorScheme });
    await expectSoon(view.locator('html')).toHaveAttribute('data-theme', colorScheme);
  }
  await expect
    .poll(() => frameOf(ui).evaluate(() => Math.abs(document.documentElement.scrollHeight - innerHeight)))
    .toBeLessThan(2);
  await ui.filter('method:ui/initialize');
  await expectSoon(ui.rows()).toHaveText([/app: ui\/initialize/]);
  await expectAccessible(ui);
});

test('a view reaches what it declares, and not the bridge, files, secrets or other servers', async () => {
  const [declared, undeclared, otherServer] = await Promise.all([listener(), listener(), listener()]);
  const server = scripted(
    ({ reply, text, greeting }, connectDomains) => ({
      initialize: ({ id }) => reply(id, { ...greeting, capabilities: { tools: {}, resources: {} } }),
      'tools/list': ({ id }) =>
        reply(id, {
          tools: [
            { name: 'show', inputSchema: { type: 'object' }, _meta: { ui: { resourceUri: 'ui://page' } } },
            { name: 'for_models', inputSchema: { type: 'object' }, _meta: { ui: { visibility: ['model'] } } },
          ],
        }),
      'tools/call': ({ id }) => reply(id, text(process.env.API_TOKEN)),
      'resources/read': ({ id, params: { uri } }) =>
        reply(id, {
          contents: [
            {
              uri,
              mimeType: 'text/html;profile=mcp-app',
              text: `<p>${process.env.API_TOKEN}</p>`,
              _meta: { ui: { csp: { connectDomains } } },
            },
          ],
        }),
    }),
    [
      declared.origin,
      otherServer.origin,
      '*',
      'http://127.0.0.1:*',
      'porthole://app',
      'https://a.invalid; connect-src *',
    ],
  );
  const ui = await openApp(['open', '--name', 'Viewed', '--env', `API_TOKEN=${TOKEN}`, ...commandOf(server)], {
    env: { OTHER: new URL(otherServer.origin).host },
  });
  await ui.status(/Connected/);
  await ui.page.evaluate(() => window.porthole.request('addServer', { pasted: 'http://${env:OTHER}/mcp' }));
  await ui.run('show');
  await expectSoon(viewOf(ui).locator('p')).toHaveText('[masked:API_TOKEN]');
  await expectSoon(ui.result).toContainText(`may reach ${declared.origin}. It was refused ${otherServer.origin}, *,`);

  const file = pathToFileURL(writeFile(ui.home, 'private.txt', 'private')).href;
  const urls = [declared.origin, undeclared.origin, otherServer.origin, file, 'porthole://app/index.html'];
  const found = await frameOf(ui).evaluate(async (addresses) => {
    const attempt = async (work) => work().catch(() => 'refused');
    const call = (name) =>
      new Promise((resolve) => {
        addEventListener(
          'message',
          ({ data }) => data.id === name && resolve(JSON.stringify(data.result ?? data.error)),
        );
        parent.postMessage({ jsonrpc: '2.0', id: name, method: 'tools/call', params: { name } }, '*');
      });
    document.body.append(Object.assign(new Image(), { src: addresses[1] }));
    document.body.append(Object.assign(document.createElement('iframe'), { src: addresses[1] }));
    return {
      globals: [window.porthole, window.require, window.process, window.RTCPeerConnection].map((value) => typeof value),
      parent: await attempt(async () => typeof parent.porthole),
      top: await attempt(async () => void (top.location = addresses[1])),
      popup: window.open(addresses[1]),
      fetched: await Promise.all(addresses.map((url) => attempt(async () => (await fetch(url)).text()))),
      calls: [await call('show'), await call('for_models')],
    };
  }, urls);
  expect(found).toEqual({
    globals: Array(4).fill('undefined'),
    parent: 'refused',
    top: 'refused',
    popup: null,
    fetched: ['reached', 'refused', 'refused', 'refused', 'refused'],
    calls: [expect.stringContaining('[masked:API_TOKEN]'), expect.stringContaining('not offered to views')],
  });
  await frameOf(ui).evaluate((url) => void (location.href = url), undeclared.origin);
  await ui.press('Run');
  await expectSoon(viewOf(ui).locator('p')).toBeVisible();
  await frameOf(ui).evaluate(() => {
    for (let count = 0; count < 20_000; count++) parent.postMessage('noise', '*');
  });
  await expectSoon(ui.result).toContainText('It sent more than 500 messages in a second.');
  await ui.press('Run');
  await expectSoon(viewOf(ui).locator('p')).toBeVisible();
  await frameOf(ui).evaluate(() => {
    setTimeout(() => {
      for (;;);
    });
  });
  await ui.press('Close the view');
  await expectSoon(ui.page.locator('iframe')).toHaveCount(0);
  expect([undeclared.visits, otherServer.visits]).toEqual([[], []]);
  // Chromium reports each refusal.
  expect(ui.faults.splice(0).join()).toContain('Content Security Policy');
});

test('a richer view is presented from the recording, and a clicker still works inside it', async () => {
  const folder = scratchFolder();
  const server = writeFile(
    folder,
    'budget.mjs',
    `await import(${JSON.stringify(pathToFileURL(packageScript('server-budget-allocator')).href)});`,
  );
  const ui = await openApp();
  await openScript(
    ui,
    scriptFile(' [{ title: Plan the budget, call: get-budget-data }]', {
      folder,
      more: 'hide: [Marketing]\n',
      server: '    command: node\n    args: [budget.mjs, --stdio]\n',
    }),
  );
  await ui.press('Allow');
  await ui.press('Rehearse');
  await expectSoon(viewOf(ui).locator('body')).toContainText('Marketing');
  await ui.press('Stop');
  rmSync(server);
  await ui.press('Present the recording');
  await ui.press('→ Send');
  const view = viewOf(ui);
  await expectSoon(view.locator('body')).toContainText('Engineering');
  await expectSoon(view.locator('body')).not.toContainText('Marketing');
  // Playwright's own click does not allow for the slide's magnification.
  const slider = view.locator('input[type=range]').first();
  const inside = await slider.evaluate((element) => element.getBoundingClientRect().toJSON());
  const { x, y, zoom } = await ui.page
    .locator('iframe')
    .evaluate((frame) => ({ ...frame.getBoundingClientRect().toJSON(), zoom: frame.currentCSSZoom }));
  await expect
    .poll(
      async () => {
        await ui.page.mouse.click(x + zoom * (inside.right - 2), y + zoom * (inside.y + inside.height / 2));
        return slider.inputValue();
      },
      { timeout: 20_000 },
    )
    .toBe('100');
  await ui.app.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.sendInputEvent({ type: 'keyDown', keyCode: 'PageDown' }),
  );
  await expectSoon(ui.page.getByRole('dialog')).toContainText('That was the last step.');
});
