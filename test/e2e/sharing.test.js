import { once } from 'node:events';
import { appendFileSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { porthole } from '../support/cli.js';
import { launchElectron } from '../support/electron.js';
import { startModel } from '../support/model.js';
import { root, scratchEnvironment } from '../support/paths.js';
import { captureOf } from '../support/recordings.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { answerDialogs, openScript, scriptFile, serverOf } from '../support/scripts.js';
import { scripted } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const TOKEN = 'ghp_madeUp0123456789madeUp0123456789abcd';
const HOSTILE = '</template></script><!-- <script>document.title="owned"</script> &lt; \u202eevil';
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

let app, page;
const [requests, faults] = [[], []];
const button = (name) => page.getByRole('button', { name, exact: true });
const result = () => page.getByRole('region', { name: 'Result' });
const rows = () => page.getByRole('listbox', { name: 'Traffic entries' }).getByRole('option');
const view = () => page.frameLocator('iframe');

beforeAll(async () => {
  const home = mkdtempSync(join(tmpdir(), 'porthole-browser-'));
  ({ app, page } = await launchElectron([], scratchEnvironment(home), {
    entry: join(root, 'test/support/browser.cjs'),
  }));
  page
    .on('request', (request) => !/^(data|blob):/.test(request.url()) && requests.push(request.url()))
    .on('pageerror', (error) => faults.push(error.message))
    .on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  return async () => {
    await app.close();
    rmSync(home, { recursive: true, force: true });
  };
});
afterEach(() =>
  expect({ requests: requests.splice(0), faults: faults.splice(0) }).toEqual({ requests: [], faults: [] }),
);

/** Gives the text of the file. Opening it is the one request that is allowed. */
async function visit(path) {
  await page.goto(pathToFileURL(path).href);
  expect(requests.splice(0)).toEqual([pathToFileURL(path).href]);
  return readFileSync(path, 'utf8');
}

function expectNone(text, words) {
  expect(words.filter((word) => text.includes(word) || text.includes(JSON.stringify(word).slice(1, -1)))).toEqual([]);
}

/** Counts connections, which a request, and also a hint of one, would make. */
async function listener() {
  const seen = { connections: 0 };
  const server = createServer((socket) => void (seen.connections++, socket.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return { seen, origin: `http://127.0.0.1:${server.address().port}` };
}

test('the tour works from a file with the keyboard, prints, and holds no secret and no path', async () => {
  const home = scratchFolder();
  const { status } = await porthole(['run', '--tour', '--unconfined', '--html', 'out/tour.html'], {
    home,
    env: { GITHUB_TOKEN: TOKEN },
  });
  expect(status).toBe(0);
  const text = await visit(join(home, 'out', 'tour.html'));
  expectNone(text, [TOKEN, 'ghp_', 'Only this window shows', home, root, dirname(process.execPath)]);
  expect(text).toMatch(/Content-Security-Policy" content="default-src 'none'; script-src 'sha256-/);
  await expectSoon(page.getByRole('heading', { name: 'A tour of Porthole' })).toBeVisible();
  for (const key of ['ArrowRight', 'ArrowRight']) await page.keyboard.press(key);
  await expectSoon(result()).toContainText('Storm lantern');
  await expectAccessible({ page });
  await page.keyboard.press('ArrowRight');
  await expectSoon(result()).toContainText('Next to ship: Storm lantern');
  for (const key of ['End', 'ArrowLeft']) await page.keyboard.press(key);
  await expectSoon(result()).toContainText('The decoy of GITHUB_TOKEN appeared in a result');
  await page.keyboard.press('t');
  await expectSoon(rows().and(page.locator('[aria-selected=true]'))).toContainText('careless_sync');

  await page.emulateMedia({ media: 'print' });
  await expectSoon(page.getByRole('article')).toContainText([
    'Storm lantern',
    'Next to ship',
    'Counted to 8.',
    'decoy',
  ]);
  await expectSoon(page.getByRole('navigation')).toBeHidden();
  await page.emulateMedia({ media: null });
});

test("a capture's page is searched and opened, with exact digits, and a server's text stays text", async () => {
  const trace = 'Error: Initech is down\n    at run (/opt/clients/api/server.js:10:5)';
  const capture = captureOf([
    ['tools/call', '{"name":"count","arguments":{"id":12345678901234567890,"ratio":1.10}}', { said: HOSTILE }],
    ['tools/call', { name: 'sync' }, { error: { code: -32603, message: trace, data: { key: TOKEN } } }],
    ['resources/read', { uri: 'notes://left-out' }, {}],
    ...Array.from({ length: 2100 }, (_, n) => ['tools/call', { name: `filler-${n}-` }, {}]),
  ]);
  const { stdout } = await porthole([
    'log',
    capture,
    '--export',
    'html',
    '--filter',
    'method:tools',
    '--hide',
    'initech',
  ]);
  expectNone(await visit(writeFile(scratchFolder(), 'page.html', stdout)), [
    TOKEN,
    'Initech',
    'clients',
    'left-out',
    'method:tools',
  ]);
  await expectSoon(page.getByText('a part of the capture: it leaves out 1 entry.')).toBeVisible();
  await expectSoon(page.locator('.status-bar')).toContainText('2,102 of 2,102 entries');
  await page.evaluate(() => window.dispatchEvent(new Event('beforeprint')));
  await expectSoon(page.locator('.printed-traffic .traffic-row.mono')).toHaveCount(2000);
  await expectSoon(page.locator('.printed-traffic > p')).toContainText(/2,000 of 2,102 entries.*stops after 2,000/);
  await page.evaluate(() => window.dispatchEvent(new Event('afterprint')));
  const detail = page.getByRole('region', { name: 'Detail' });
  await rows().first().click();
  await expectSoon(detail).toContainText(HOSTILE.slice(0, 30));
  await expectSoon(detail).toContainText('&lt; \\u202eevil');
  await page.getByRole('tab', { name: 'Request' }).click();
  await expectSoon(detail).toContainText(/12345678901234567890.*1\.10/);
  await expectSoon(page.getByRole('button', { name: /Send a message|resend|Export|Following|Pin/ })).toHaveCount(0);
  await expectAccessible({ page });
  expect(await page.title()).toBe('made up');

  await page.keyboard.press('ControlOrMeta+f');
  await page.keyboard.insertText('FILLER-2099-');
  await expectSoon(rows()).toHaveText([/filler-2099-/]);
  await page.getByLabel('Filter traffic').fill('status:-32603');
  await expectSoon(rows()).toHaveText([/hidden is down.*path\/server\.js:10:5/]);
});

test('what cannot make a page is refused, with what to do', async () => {
  const [small, large, script] = [captureOf([['ping', {}, {}]]), captureOf([]), scriptFile('\n  - call: echo')];
  for (let n = 1; n <= 101; n++)
    appendFileSync(large, `{"n":${n},"t":0,"kind":"stderr","text":"${'x'.repeat(1e6)}"}\n`);
  const cases = [
    [['log', large, '--export', 'html'], /101 MB, and a page holds at most 100 MB[^]*filter/],
    [['log', small, '--export', 'html', '--filter', 'is:error'], /no entry passes the filter/],
    [['run', script, '--html', script], /a file of its own/],
    [['run', script, '--html', 'a.html', '--check'], /neither --check/],
  ];
  for (const [args, refusal] of cases) {
    const { status, stdout, stderr } = await porthole(args);
    expect([status > 0, stdout, stderr]).toEqual([true, '', expect.stringMatching(refusal)]);
  }
});

test("a script's page has slides, lists, a model's step and a confined App, and nothing private", async () => {
  const { seen, origin } = await listener();
  const model = await startModel([{ calls: [['describe', '{}']] }, { text: 'It is a report.' }]);
  const server = scripted(
    ({ reply, greeting }, { elsewhere, pixel, hostile }) => ({
      initialize: ({ id }) => reply(id, { ...greeting, capabilities: { tools: {}, resources: {} } }),
      'tools/list': ({ id }) =>
        reply(id, {
          tools: [
            { name: 'describe', inputSchema: { type: 'object' } },
            { name: 'show', inputSchema: { type: 'object' }, _meta: { ui: { resourceUri: 'ui://page' } } },
          ],
        }),
      'tools/call': ({ id }) =>
        reply(id, {
          content: [
            { type: 'text', text: `**Initech** in ${process.cwd()} ![chart](${elsewhere}/a.png) ${hostile}` },
            { type: 'image', mimeType: 'image/png', data: pixel },
          ],
        }),
      'resources/read': ({ id, params: { uri } }) => {
        const text = `<link rel="preconnect" href="${elsewhere}"><img src="${elsewhere}/b.png"><p></p>
          <button onclick="location = '${elsewhere}/away'">Leave</button>
          <script>
            const initech = { key: '${process.env.API_TOKEN}', folder: ${JSON.stringify(process.cwd())} };
            fetch('${elsewhere}/c').catch(() => (document.querySelector('p').textContent = origin + ' ' + initech.key));
          </script>`;
        const ui = { csp: { connectDomains: [elsewhere], resourceDomains: [elsewhere] } };
        reply(id, { contents: [{ uri, mimeType: 'text/html;profile=mcp-app', text, _meta: { ui } }] });
      },
    }),
    { elsewhere: origin, pixel: PIXEL, hostile: HOSTILE },
  );
  const script = scriptFile(
    `
  - {slide: Welcome Initech, note: For **Initech** only, speakerNotes: Mind the budget}
  - request: tools/list
  - {ask: What is this?, tool: describe, speakerNotes: Mind the model}
  - call: show`,
    {
      more: `hide: [Initech]\nmodel: {name: m, url: "${model.url}"}\n`,
      server: `    command: ${JSON.stringify(server.command)}\n    args: ${JSON.stringify(server.arguments)}\n    env: {API_TOKEN: '\${env:API_TOKEN}'}\n`,
    },
  );
  const [path, capture] = [join(scratchFolder(), 'show.html'), captureOf([['earlier/run', {}, {}]])];
  const { status } = await porthole(['run', script, '--html', path, '--capture', capture], {
    env: { API_TOKEN: TOKEN },
  });
  expect(status).toBe(0);
  expectNone(await visit(path), [TOKEN, 'Initech', 'initech', 'Mind the', 'earlier/run', dirname(script)]);
  await expectSoon(page.getByRole('heading', { level: 1 })).toHaveText('Welcome •••• hidden');
  await expectSoon(page.locator('main .slide-note strong')).toHaveText('•••• hidden');
  const dragged = await page.getByRole('heading', { level: 1 }).evaluate((heading) => {
    const dataTransfer = new DataTransfer();
    getSelection().selectAllChildren(heading);
    heading
      .querySelector('.chip')
      .firstChild.dispatchEvent(new DragEvent('dragstart', { bubbles: true, dataTransfer }));
    return dataTransfer.getData('text/plain');
  });
  expect(dragged).toBe('Welcome [masked:hidden]');
  await page.keyboard.press('Space');
  await expectSoon(result().getByRole('listitem')).toHaveText([/describe/, /show/]);
  await page.keyboard.press('PageDown');
  await expectSoon(result()).toContainText(/in 1 of 1 try[^]*It is a report[^]*Image not loaded[^]*<\/script>/);
  await expectSoon(result().getByRole('img')).toHaveJSProperty('naturalWidth', 1);
  await button('→ Next').click();
  expect([requests, faults]).toEqual([[], []]);

  await button('Start the App').click();
  await expectSoon(view().locator('p')).toHaveText('null [masked:API_TOKEN]');
  // A key that is sent to a frame as it goes may never be acknowledged.
  await view()
    .getByRole('button')
    .evaluate((leave) => void setTimeout(() => leave.click()));
  await expectSoon(result()).toContainText('It tried to go to another page.');
  expect(seen.connections).toBe(0);
  // Chromium tells of what the policy refused.
  expect(faults.splice(0).filter((fault) => !/Content Security Policy/.test(fault))).toEqual([]);
  requests.length = 0;
});

test('the window exports a rehearsal, whose App answers the recorded clicks, and a filtered capture', async () => {
  const ui = await openApp();
  const folder = scratchFolder();
  const command = async (title, file) => {
    await answerDialogs(ui, join(folder, file));
    // A view keeps the keys that are pressed in it.
    await ui.page.evaluate(() => document.activeElement.blur());
    await ui.page.keyboard.press('ControlOrMeta+k');
    await ui.page.keyboard.insertText(title);
    await ui.page.keyboard.press('Enter');
  };
  await openScript(
    ui,
    scriptFile('\n  - call: get-time', {
      server: serverOf('server-basic-vanillajs', '--stdio'),
      more: 'hide: [Vanilla]\n',
    }),
  );
  await ui.press('Allow');
  await command('Export as a web page', 'show.html');
  await expectSoon(ui.page.getByText('has not been rehearsed')).toBeVisible();
  await ui.press('Rehearse');
  const live = ui.page.frameLocator('iframe[title="MCP App"]');
  await expectSoon(live.locator('#server-time')).toHaveText(/^\d{4}-/);
  const first = await live.locator('#server-time').innerText();
  await live.getByRole('button', { name: 'Get Server Time' }).press('Enter');
  await expectSoon(live.locator('#server-time')).not.toHaveText(first);
  const second = await live.locator('#server-time').innerText();
  await command('Export as a web page', 'show.html');
  await expectSoon(ui.page.getByText('Exported to show.html')).toBeVisible();
  await ui.filter('method:initialize');
  await command('shows as a web page', 'traffic.html');
  await expect.poll(() => existsSync(join(folder, 'traffic.html')), { timeout: 20_000 }).toBe(true);
  await expectSoon(ui.page.getByText('Exported to traffic.html. Look through it')).toBeVisible();
  await ui.field('Tool').fill('never-called');
  await ui.field('Tool').blur();
  await expectSoon(ui.page.getByText('never-called').first()).toBeVisible();
  await command('Export as a web page', 'edited.html');
  await expectSoon(ui.page.getByText('Step 1 has no recorded answer')).toBeVisible();
  await ui.press('Chat');
  await expectSoon(ui.page.getByText('Exported to')).toBeHidden();

  expectNone(await visit(join(folder, 'show.html')), ['Vanilla', ui.home, root]);
  await button('Start the App').click();
  await expectSoon(view().locator('#server-time')).toHaveText(first);
  await view().getByRole('button', { name: 'Get Server Time' }).press('Enter');
  await expectSoon(view().locator('#server-time')).toHaveText(second);
  expectNone(await visit(join(folder, 'traffic.html')), ['Vanilla', second]);
  await expectSoon(rows().first()).toContainText('initialize');
});
