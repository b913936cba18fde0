import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { contentOf, isRunning, scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf, reporter, scripted } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const SECRETS = { GITHUB_TOKEN: `ghp_${'Mu7'.repeat(12)}`, AWS_SECRET_ACCESS_KEY: 'madeUp4417/cloudSecret+9931xyzXYZ' };
const variable = (ui, name) =>
  ui.page.getByRole('listbox', { name: 'Variables' }).getByRole('option', { name: new RegExp(`^${name} `) });

test('from the demo to a saved report: decoys, evidence, a baseline, and no secret anywhere', async () => {
  const ui = await openApp([], { env: SECRETS });
  await ui.press(/Demo over stdio/);
  await ui.choose('careless_sync');
  await ui.tab('Environment');
  await ui.press('Run with decoys');
  await expectSoon(ui.page.getByRole('dialog')).toContainText('not a sandbox');
  await ui.field('Add a call').selectOption('careless_sync');
  await expectAccessible(ui);
  await ui.press('Start');
  const findings = ui.page.getByRole('region', { name: 'Findings' });
  await expectSoon(findings).toContainText(/AWS_SECRET_ACCESS_KEY was sent to 127\.0\.0\.1:\d+ \(base64\)/);
  await findings
    .getByRole('row', { name: /decoy of GITHUB_TOKEN appeared in a result/ })
    .getByRole('button')
    .click();
  await expectSoon(ui.detail).toContainText('decoy.GITHUB_TOKEN');

  const saved = join(ui.home, 'report.html');
  await ui.app.evaluate(({ dialog }, path) => {
    dialog.showSaveDialog = async () => ({ filePath: path });
    dialog.showOpenDialog = async () => ({ filePaths: [path] });
  }, saved);
  await ui.press('HTML');
  await expectSoon(ui.page.getByText(`Saved to ${saved}`)).toBeVisible();
  expect(readFileSync(saved, 'utf8')).toContain('The decoy of DATABASE_URL appeared in stderr');
  await ui.press('Compare with a baseline…');
  await expectSoon(ui.page.getByText('Nothing new since the baseline.')).toBeVisible();
  await expectAccessible(ui);
  let shown = await ui.page.content();

  await ui.press('Variables');
  await expectSoon(variable(ui, 'GITHUB_TOKEN')).toContainText('read, leaked in a result');
  await variable(ui, 'GITHUB_TOKEN').click();
  await expectSoon(ui.option('Selected variable')).toContainText(
    /Read by the server .*demo-server\.cjs:\d+, during the call of careless_sync/,
  );
  await expectAccessible(ui);
  for (const [name, text] of [
    ['ORDERS_URL', 'looked for, missing'],
    ['PORTHOLE_TRACE', 'added by tracing'],
    ['NPM_TOKEN', 'no read seen'],
  ]) {
    await ui.field('Find a variable').fill(name);
    await expectSoon(variable(ui, name)).toContainText(text);
  }
  await ui.field('Find a variable').fill('');
  await ui.press('Compare hosts');
  await expectSoon(variable(ui, 'GITHUB_TOKEN')).toHaveAccessibleName(
    /Cursor: unverified.*VS Code: passed.*Python SDK: withheld/,
  );
  await expectAccessible(ui);
  shown += await ui.page.content();
  await ui.quit();
  for (const secret of Object.values(SECRETS)) expect(shown + contentOf(ui.home)).not.toContain(secret);
});

test('a server is audited without ever being connected, its least environment is applied, and a run can be stopped', async () => {
  const pidFile = writeFile(scratchFolder(), 'pid', '');
  const picky = ({ reply, text, load }, file) => ({
    'tools/call': ({ id, params }) =>
      params.arguments.hang
        ? load('node:fs').writeFileSync(file, String(process.pid))
        : reply(id, { ...text('tried'), isError: !process.env.GITHUB_TOKEN }),
  });
  const ui = await openApp([], { env: SECRETS });
  await ui.add(scripted(picky, pidFile), 'Add without starting');
  await ui.tab('Environment');
  await ui.press('Find least environment');
  await expectSoon(ui.page.getByRole('dialog')).toContainText('repeats the chosen calls');
  await ui.press('List them, with decoys');
  await ui.field('Add a call').selectOption('act');
  await ui.press('Start');
  await expectSoon(ui.page.getByRole('region', { name: 'Least environment' })).toContainText(
    /^Least environmentGITHUB_TOKENWith/,
  );
  await ui.press('Copy for C#');
  await expect
    .poll(() => ui.app.evaluate(({ clipboard }) => clipboard.readText()))
    .toContain('GetEnvironmentVariable("GITHUB_TOKEN")');
  await ui.press('Give it only this');
  await ui.field('What it gets for GITHUB_TOKEN').selectOption('pass');
  await ui.press('Apply');
  await expectSoon(ui.page.getByText('Reaches the server: 1')).toBeVisible();
  await expectSoon(ui.field('Value of variable 1')).toHaveValue('${env:GITHUB_TOKEN}');

  await ui.press('Run with decoys');
  await ui.field('Input for act').fill('{"hang":');
  await expectSoon(ui.button('Start')).toBeDisabled();
  await ui.field('Input for act').fill('{"hang":true}');
  await ui.press('Start');
  await expectSoon(ui.page.getByText('Examining the server: the call of act')).toBeVisible();
  await expect.poll(() => readFileSync(pidFile, 'utf8')).not.toBe('');
  await ui.press('Stop');
  await expectSoon(ui.button('Run with decoys')).toBeEnabled();
  expect(isRunning(Number(readFileSync(pidFile, 'utf8')))).toBe(false);
});

test("a host's rule asks before passing secrets, an ordinary connection shows a leak, and a classification can be corrected", async () => {
  const ui = await openApp(['open', ...commandOf(reporter())], { env: { ...SECRETS, PLAIN: 'only-the-user-knows' } });
  await ui.tab('Environment');
  await ui.field('Find a variable').fill('PLAIN');
  await variable(ui, 'PLAIN').click();
  await ui.press('Treat as a secret');
  await expectSoon(variable(ui, 'PLAIN')).toContainText('••••••');
  await ui.field('Find a variable').fill('AWS');
  await variable(ui, 'AWS_SECRET_ACCESS_KEY').click();
  await ui.press('Not a secret');
  await expectSoon(variable(ui, 'AWS_SECRET_ACCESS_KEY')).toContainText(SECRETS.AWS_SECRET_ACCESS_KEY);
  await ui.field("Start from a host's rule").selectOption('vscode');
  await expectSoon(ui.page.getByRole('dialog')).toContainText(/VS Code passes these on.*GITHUB_TOKEN.*PLAIN/);
  await ui.press('Pass 2 secrets');
  await ui.press('Restart now');
  await expectSoon(ui.page.getByText('✓ Same as the running process')).toBeVisible();
  await ui.tab('Tools');
  await ui.run('report');
  await expectSoon(ui.page.getByRole('navigation')).toContainText('2 leaks');
});
