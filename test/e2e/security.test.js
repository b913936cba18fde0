// Electron's security checklist, by its numbers. Point 19, the fuses, is in packaged.test.js.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import packageJson from '../../package.json' with { type: 'json' };
import { listenOnLoopback } from '../support/mock-http.js';
import { root } from '../support/paths.js';
import { portsOf } from '../support/processes.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { expectSoon, openApp } from '../support/window.js';

async function openWithSink() {
  const visits = [];
  const server = createServer((request, response) => visits.push(request.url) && response.end());
  const sink = `http://127.0.0.1:${await listenOnLoopback(server.on('upgrade', ({ url }) => visits.push(url)))}`;
  const ui = await openApp();
  await expectSoon(ui.button('Add a server')).toBeVisible();
  const request = (name, input) => ui.page.evaluate((args) => window.porthole.request(...args), [name, input]);
  return { ...ui, sink, visits, request };
}

test('2, 3, 4, 6, 8, 9, 10, 11, 12, 20: the page is sandboxed and isolated, and is given three functions', async () => {
  const ui = await openWithSink();
  const preferences = await ui.app.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
  );
  expect(preferences).toMatchObject({
    nodeIntegration: false,
    nodeIntegrationInSubFrames: false,
    contextIsolation: true,
    sandbox: true,
    webSecurity: true,
    allowRunningInsecureContent: false,
    experimentalFeatures: false,
    webviewTag: false,
  });
  expect(preferences.enableBlinkFeatures).toBeFalsy();

  const heard = ui.page.evaluate(
    () => new Promise((resolve) => window.porthole.on('state', (...given) => resolve(given.map(Object.keys)))),
  );
  await ui.request('dismissNotices');
  expect(await heard).toEqual([expect.arrayContaining(['servers'])]);
  expect(
    await ui.page.evaluate(() => [
      typeof require,
      typeof process,
      typeof document.createElement('webview').loadURL,
      Object.keys(window.porthole).toSorted().join(),
    ]),
  ).toEqual(['undefined', 'undefined', 'undefined', 'on,pathOf,request']);
});

test('1, 7: the page runs only its own scripts, and loads nothing from elsewhere', async () => {
  const ui = await openWithSink();
  const refused = await ui.page.evaluate(async (sink) => {
    const directives = new Set();
    document.addEventListener('securitypolicyviolation', (event) => directives.add(event.effectiveDirective));
    const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
    add('script', { src: sink });
    add('script', { textContent: 'document.title = "inline"' });
    add('link', { rel: 'stylesheet', href: sink });
    add('img', { src: sink });
    add('audio', { src: sink });
    add('iframe', { src: sink });
    add('object', { data: sink });
    add('base', { href: sink });
    // A timer escapes the debugger's own exemption from the policy.
    // oxlint-disable-next-line no-implied-eval
    setTimeout(() => setTimeout('document.title = "evaluated"'));
    await Promise.allSettled([fetch(sink), new FontFace('far', `url(${sink})`).load()]);
    while (directives.size < 10) await new Promise(requestAnimationFrame);
    return [...directives].toSorted((a, b) => a.localeCompare(b)).join(' ');
  }, ui.sink);
  expect(refused).toBe(
    'base-uri connect-src font-src frame-src img-src media-src object-src script-src script-src-elem style-src-elem',
  );
  expect([ui.visits, await ui.page.title()]).toEqual([[], 'Porthole']);
  await ui.quit();
  ui.faults.length = 0;
});

test('5: every permission is refused', async () => {
  const ui = await openWithSink();
  const answers = await ui.page.evaluate(async () => {
    const names = ['camera', 'microphone', 'geolocation', 'notifications', 'clipboard-read', 'midi'];
    const states = await Promise.all(names.map(async (name) => (await navigator.permissions.query({ name })).state));
    return [...new Set([...states, await Notification.requestPermission()])];
  });
  expect(answers).toEqual(['denied']);
});

test('13, 14, 15: the window goes nowhere, opens no other, and hands only web links to the browser', async () => {
  const ui = await openWithSink();
  await ui.app.evaluate(({ shell, BrowserWindow }) => {
    Object.assign(globalThis, { opened: [], stopped: [] });
    shell.openExternal = async (url) => void globalThis.opened.push(url);
    const { webContents } = BrowserWindow.getAllWindows()[0];
    webContents.on('will-navigate', (event) => globalThis.stopped.push(event.defaultPrevented));
  });
  const file = pathToFileURL(writeFile(ui.home, 'page.html', '')).href;
  for (const url of [file, 'javascript:void 0', 'data:text/html,x', 'porthole://app/index.html', 'mailto:a@b.test'])
    expect((await ui.request('openLink', { url })).problem.message).toContain('only http and https');
  await ui.request('openLink', { url: ui.sink });
  expect(await ui.app.evaluate(() => globalThis.opened)).toEqual([`${ui.sink}/`]);

  expect(await ui.page.evaluate((sink) => window.open(sink), ui.sink)).toBeNull();
  await ui.page.evaluate((sink) => location.assign(sink), ui.sink);
  await expect.poll(() => ui.app.evaluate(() => globalThis.stopped)).toEqual([true]);
  const urls = await ui.app.evaluate(({ webContents }) => webContents.getAllWebContents().map((one) => one.getURL()));
  expect([urls, ui.visits]).toEqual([['porthole://app/index.html'], []]);
});

test('16: the project depends on no Electron older than the one it was made for', () => {
  const installed = JSON.parse(readFileSync(join(root, 'node_modules', 'electron', 'package.json'), 'utf8'));
  expect(parseInt(installed.version)).toBeGreaterThanOrEqual(45);
  expect(packageJson.devDependencies.electron).toMatch(/^\^/);
});

test('17: only the one window may ask, and only what the contract allows', async () => {
  const ui = await openWithSink();
  expect((await ui.request('constructor')).problem.message).toBe('This request is not allowed.');
  expect((await ui.request('removeServer', { serverId: '../x' })).problem.message).toMatch(/^serverId: /);
  const fromAnother = await ui.app.evaluate(
    async ({ BrowserWindow }, preload) => {
      const other = new BrowserWindow({ show: false, webPreferences: { preload } });
      await other.loadURL('porthole://app/index.html');
      const answer = await other.webContents.executeJavaScript('porthole.request("getState")');
      other.destroy();
      return answer;
    },
    join(root, 'dist', 'preload.cjs'),
  );
  expect(fromAnother.problem.message).toBe('This request is not allowed.');
});

test('18: the scheme serves the bundle, and nothing beside it', async () => {
  const ui = await openWithSink();
  const paths = [
    'index.html',
    '../main.cjs',
    '..%2fmain.cjs',
    'assets/../../../build/project.js',
    '%2e%2e/preload.cjs',
  ];
  const urls = [...paths.map((path) => `porthole://app/${path}`), 'porthole://other/index.html'];
  const statuses = await ui.app.evaluate(
    ({ net }, all) => Promise.all(all.map(async (url) => (await net.fetch(url)).status)),
    urls,
  );
  expect(statuses).toEqual([200, 404, 404, 404, 404, 404]);
});

test('a whole run over stdio opens no port and makes no request', async () => {
  const netLog = join(scratchFolder(), 'net.json');
  const ui = await openApp([], { switches: [`--log-net-log=${netLog}`] });
  const { pid } = ui.app.process();
  // The test's own two debugging ports.
  const ours = portsOf(pid);
  expect(ours).toHaveLength(2);
  const ports = new Set();
  // A look can take longer than the pause, so an interval would leave no time to drive the window.
  let sampling = setTimeout(function look() {
    for (const port of portsOf(pid)) ports.add(port);
    sampling = setTimeout(look, 25);
  });
  onTestFinished(() => clearTimeout(sampling));
  await ui.app.evaluate(() => {
    globalThis.sockets = [];
    const { subscribe } = process.getBuiltinModule('node:diagnostics_channel');
    for (const name of ['net.client.socket', 'udp.socket', 'tracing:net.server.listen:asyncStart'])
      subscribe(name, () => globalThis.sockets.push(name));
  });

  await ui.press(/Demo over stdio/);
  await ui.run('echo', { text: 'a mispelt wrod' });
  await expectSoon(ui.result).toContainText('a mispelt wrod');
  const tabs = ui.page.getByRole('tablist', { name: 'Server' }).getByRole('tab');
  for (const tab of await tabs.all()) await tab.click();
  await ui.filter('wrod');
  await ui.rows('tools/call').click();
  await ui.press('Disconnect');
  await ui.status('Not connected');

  expect(await ui.app.evaluate(() => globalThis.sockets)).toEqual([]);
  await ui.quit();
  expect(ports).toEqual(new Set(ours));
  const [constants, events] = readFileSync(netLog, 'utf8').split('"events": [');
  expect(constants).toContain('URL_REQUEST_START_JOB');
  expect(events.match(/"(url|host)":"[^"]*"/g)).toBeNull();
});
