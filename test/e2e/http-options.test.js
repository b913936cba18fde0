import { readdirSync, readFileSync } from 'node:fs';
import http2 from 'node:http2';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { dataFolder } from '../../electron/storage/data-folder.ts';
import { newProfile, ProfileStore } from '../../electron/storage/profile-store.ts';
import { joinCommandLine } from '../../shared/command-line.ts';
import { makeCertificates } from '../support/certificates.js';
import { porthole } from '../support/cli.js';
import { scratchMachine } from '../support/engine.js';
import { DISCOVERY, listenOnLoopback, textResult } from '../support/mock-http.js';
import { expectSoon, openApp } from '../support/window.js';

test('an imported header command runs once allowed, and _meta goes with a call, its earlier runs and its script, over HTTP/2 and TLS', async () => {
  const { path, tls } = makeCertificates();
  const seen = [];
  const results = {
    'server/discover': DISCOVERY,
    'tools/list': { tools: [{ name: 'act', inputSchema: { type: 'object' } }] },
    'tools/call': textResult('acted'),
  };
  const server = http2.createSecureServer(tls, async (request, response) => {
    const { id, method, params } = JSON.parse(await readText(request));
    seen.push({ key: request.headers['x-key'], params });
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] }));
  });
  const machine = scratchMachine();
  const command = joinCommandLine([process.execPath, '-p', '6 * 7']);
  new ProfileStore(dataFolder(machine), () => {}).write(
    newProfile({
      name: 'gateway',
      transport: 'http',
      endpoint: `https://127.0.0.1:${await listenOnLoopback(server)}/mcp`,
      headerCommands: [{ name: 'X-Key', command, needsApproval: true }],
    }),
  );
  const ui = await openApp([], { home: machine.cwd, env: { SSL_CERT_FILE: path('ca.pem') } });
  await ui.page.getByText('gateway', { exact: true }).first().click();
  await ui.tab('Connection');
  await expectSoon(ui.option('headerCommands')).toContainText('runs only once you allow it');
  await ui.press('Allow command 1');
  await expectSoon(ui.option('headerCommands').getByRole('alert')).toBeHidden();
  await ui.press('Connect');
  await ui.tab(/^Tools/);
  await ui.choose('act');
  await ui.press('Add _meta');
  await ui.field('_meta as JSON').fill('{"tenant":');
  await ui.press('Run');
  await expectSoon(ui.page.getByRole('alert')).toContainText('The _meta');
  await ui.field('_meta as JSON').fill('{"tenant":"acme"}');
  await ui.press('Run');
  await expectSoon(ui.result).toContainText('acted');
  expect(seen.at(-1)).toMatchObject({ key: '42', params: { _meta: { tenant: 'acme' } } });

  const key = 'made-up-key-4711';
  await ui.field('_meta as JSON').fill(JSON.stringify({ tenant: 'other', api_key: key }));
  await ui.press('Run');
  await ui.press('1 earlier run');
  await ui.page.locator('.past-run').last().click();
  await expectSoon(ui.field('_meta as JSON')).toHaveValue('{"tenant":"acme"}');
  await ui.press('2 earlier runs');
  await ui.page.locator('.past-run').first().click();
  await expectSoon(ui.field('_meta as JSON')).toHaveValue('{"tenant":"other"}');

  await ui.field('_meta as JSON').fill(JSON.stringify({ tenant: 'saved', api_key: key }));
  await ui.press(/^Save call/);
  await ui.press('Save');
  await expectSoon(ui.page.getByRole('dialog')).toBeHidden();
  const folder = join(ui.home, 'data', 'scripts');
  const script = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith('.yaml')),
  );
  expect(readFileSync(script, 'utf8')).not.toContain(key);
  expect(await porthole(['run', script], { env: { api_key: key, SSL_CERT_FILE: path('ca.pem') } })).toMatchObject({
    status: 0,
  });
  expect(seen.at(-1).params._meta).toMatchObject({ tenant: 'saved', api_key: key });
});
