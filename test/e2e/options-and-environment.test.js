import { join } from 'node:path';
import { expect, test } from 'vitest';
import { porthole } from '../support/cli.js';
import { mockHttp } from '../support/mock-http.js';
import { contentOf, isRunning, writeFile } from '../support/scratch.js';
import { commandOf, reporter, scripted } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const SECRET = 'made-up-cloud-secret-4417';
const variable = (ui, name) =>
  ui.page.getByRole('listbox', { name: 'Variables' }).getByRole('option', { name: new RegExp(`^${name} `) });

test('the Environment tab is live before launch, asks before passing secrets, and agrees with the process', async () => {
  const ui = await openApp([], { env: { CLOUD_SECRET: SECRET } });
  await ui.add(reporter(), 'Add without starting');
  await ui.tab('Environment');
  await expectSoon(variable(ui, 'CLOUD_SECRET')).toContainText('withheld');
  await expectSoon(variable(ui, 'PATH')).toContainText('passedsafe default');
  await expectSoon(ui.page.getByText(`Runs ${process.execPath}`)).toBeVisible();

  await ui.press('+ Add variable');
  await ui.field('Name of variable 1').fill('TERM');
  await ui.field('Value of variable 1').fill('dumb');
  await expectSoon(variable(ui, 'TERM')).toContainText('dumb xtermpassedoverridden here');
  await ui.press('+ Add .env file');
  await ui.field('.env file 1').fill(writeFile(ui.home, 'my.env', 'FROM_FILE=yes'));
  await expectSoon(variable(ui, 'FROM_FILE')).toContainText('yes passedset here');
  await variable(ui, 'HOME').click();
  await ui.press('Withhold');
  await ui.field('Find a variable').fill('home');
  await expectSoon(variable(ui, 'HOME')).toContainText('withheldremoved here');
  await ui.field('Find a variable').fill('');

  await ui.press('Inherit everything');
  await expectSoon(ui.page.getByRole('dialog')).toContainText(/Give this server 1 secret\?.*CLOUD_SECRET/);
  await ui.press('Cancel');
  await expectSoon(ui.button('Safe defaults')).toHaveAttribute('aria-pressed', 'true');
  await ui.press('Inherit everything');
  await ui.press('Pass 1 secret');
  await expectSoon(ui.page.getByText('1 secret that you did not choose reaches this server.')).toBeVisible();
  await ui.press('Connect');
  await expectSoon(ui.page.getByText('✓ Same as the running process')).toBeVisible();

  await ui.tab('Tools');
  await ui.run('report');
  await expectSoon(ui.result).toContainText('CLOUD_SECRET: "•••• CLOUD_SECRET"');
  // Nothing that Electron adds to its own environment is inherited.
  const names = await ui.result.locator('.json-children .accent').allTextContents();
  expect(names.toSorted()).toEqual([
    'CLOUD_SECRET',
    'DISPLAY',
    'FROM_FILE',
    'PATH',
    'PORTHOLE_HOME',
    'TERM',
    'XAUTHORITY',
  ]);
  await ui.press('Copy the result');
  await expect.poll(() => ui.app.evaluate(({ clipboard }) => clipboard.readText())).toContain('[masked:CLOUD_SECRET]');
  // A selection that ends inside a chip takes all of it.
  await ui.result.getByRole('button', { name: '•••• CLOUD_SECRET' }).evaluate((chip) => {
    getSelection().setBaseAndExtent(chip.closest('.json-row'), 0, chip.firstChild, 7);
  });
  await ui.page.keyboard.press('ControlOrMeta+c');
  await expect
    .poll(() => ui.app.evaluate(({ clipboard }) => clipboard.readText()))
    .toBe('CLOUD_SECRET: "[masked:CLOUD_SECRET]');
  expect(await ui.page.content()).not.toContain(SECRET);
  await ui.result.getByRole('button', { name: '•••• CLOUD_SECRET' }).click();
  await expectSoon(ui.result).toContainText(SECRET);

  await ui.tab('Environment');
  await ui.press('Use safe defaults');
  await expectSoon(ui.page.getByText('Changed since the running process started')).toBeVisible();
  await ui.press('Restart now');
  await expectSoon(ui.page.getByText('✓ Same as the running process')).toBeVisible();
  await ui.quit();
  expect(contentOf(ui.home)).not.toContain(SECRET);
});

test('the Connection tab validates inline, keeps invalid edits across a restart, and keeps typed secrets off the disk', async () => {
  const server = await mockHttp();
  const first = await openApp([], { switches: ['--password-store=basic'] });
  await first.add(server.endpoint, 'Add without starting');
  await first.field('Connection timeout').fill('soon');
  await expectSoon(first.option('connectionTimeout').getByRole('alert')).toContainText('must be whole milliseconds');
  await first.press('Connect');
  await first.status('Failed');
  await expectSoon(first.page.getByRole('alert').first()).toContainText('connectionTimeout: must be');
  expect(server.seen).toEqual([]);

  await first.field('Connection timeout').fill('');
  await first.press('+ Add header');
  await first.field('Name of header 1').fill('Authorization');
  await first.field('Value of header 1').fill(`Bearer ${SECRET}`);
  await first.field('Own the session').uncheck();
  await expectSoon(first.field('Value of header 1')).toHaveValue('Bearer ${secret:Authorization}');
  const noKeyring = first.page.getByText('This system has no keyring');
  await expectSoon(noKeyring).toContainText('Porthole keeps Authorization in memory');
  await first.press('Dismiss');
  await expectSoon(noKeyring).toBeHidden();
  await first.press('Reconnect');
  await first.status('Connected');
  expect(server.seen[0].headers.authorization).toBe(`Bearer ${SECRET}`);
  await first.field('Reconnection attempts').fill('-3');
  await first.page.keyboard.press('Tab');
  await expectSoon(first.page.getByText('Your changes apply after a reconnect.')).toBeVisible();
  await first.quit();
  expect([contentOf(first.home).includes(SECRET), server.all('DELETE')]).toEqual([false, []]);

  const ui = await openApp([], { home: first.home });
  await ui.tab('Connection');
  await expectSoon(ui.field('Reconnection attempts')).toHaveValue('-3');
  await expectSoon(ui.option('additionalHeaders')).toContainText('the secret Authorization is not available');
  await ui.press('Remove this server…');
  await ui.press('Remove');
  await expectSoon(ui.page.getByText('Connect to an MCP server')).toBeVisible();
  expect(contentOf(join(ui.home, 'data', 'servers'))).toBe('');
});

test('a failed start says why, a slow one can be cancelled, and the log survives both', async () => {
  const needsKey = async ({ sleep }) => {
    console.error(process.env.MODE ? 'downloading' : 'missing API key');
    if (!process.env.MODE) process.exit(3);
    await sleep(1e6);
  };
  const ui = await openApp(['open', ...commandOf(scripted(needsKey))]);
  await expectSoon(ui.page.getByRole('alert')).toContainText(/exited with code 3.*missing API key/);
  await ui.press('Check its environment');
  await ui.press('+ Add variable');
  await ui.field('Name of variable 1').fill('MODE');
  await ui.field('Value of variable 1').fill('slow');
  await ui.press('Restart');
  await expectSoon(ui.page.locator('header')).toContainText(/Connecting \d+\.\d s/);
  await expectSoon(ui.rows('downloading')).toBeVisible();
  await ui.press('Cancel');
  await ui.status('Not connected');
  await ui.filter('kind:stderr');
  await expectSoon(ui.rows()).toHaveText([/missing API key/, /missing API key/, /downloading/]);
});

test('quitting leaves no process behind', async () => {
  const stubborn = ({ load, reply, text }) => {
    process.on('SIGTERM', () => {});
    const child = load('node:child_process').spawn('sh', ['-c', 'trap "" TERM; exec sleep 300']);
    return { 'tools/call': ({ id }) => reply(id, text(`pids ${process.pid} ${child.pid}`)) };
  };
  const ui = await openApp(['open', '--shutdown-timeout', '100', ...commandOf(scripted(stubborn))]);
  await ui.run('act');
  const pids = (await ui.result.getByText(/^pids/).textContent()).split(' ').slice(1).map(Number);
  expect(pids.map(isRunning)).toEqual([true, true]);
  await ui.quit();
  await expect.poll(() => pids.map(isRunning)).toEqual([false, false]);
});

test('a server that exits for want of a withheld variable is given that one, on request', async () => {
  const env = { SHOP_KEY: 'made-up-5521-key', SHOP_KEY_2: 'made-up-9034-key' };
  const needy = scripted(({ reply, text }) => {
    if (process.env.SHOP_KEY) return { 'tools/call': ({ id }) => reply(id, text(Object.keys(process.env).join())) };
    console.error('Error: SHOP_KEY is required');
    return process.exit(1);
  });
  expect((await porthole(['list', 'tools', ...commandOf(needy)], { env })).stderr).toContain('to ${env:SHOP_KEY}.');
  const ui = await openApp(['open', ...commandOf(needy)], { env });
  await ui.press('Give it SHOP_KEY');
  await ui.press('Run');
  await expectSoon(ui.result).toContainText('SHOP_KEY');
  await expectSoon(ui.result).not.toContainText('SHOP_KEY_2');
});
