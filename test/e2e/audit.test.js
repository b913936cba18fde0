import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/axe.js';
import { serverScript } from '../support/paths.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';
import { openScript, scriptFile } from '../support/scripts.js';
import { commandOf, nodeServer, reporter } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const SECRETS = { GITHUB_TOKEN: `ghp_${'Mu7'.repeat(12)}`, AWS_SECRET_ACCESS_KEY: 'madeUp4417/cloudSecret+9931xyzXYZ' };
const variable = (ui, name) =>
  ui.page.getByRole('listbox', { name: 'Variables' }).getByRole('option', { name: new RegExp(`^${name} `) });

const weather = (...faults) => nodeServer(serverScript('weather.js'), ...faults);

function homeWith(servers) {
  const home = scratchFolder();
  for (const [name, settings] of Object.entries(servers))
    writeFile(home, `data/servers/${name}.json`, JSON.stringify({ format: 1, name, ...settings }));
  return home;
}

async function openAudits(home, env) {
  const ui = await openApp([], { home, env: { ...SECRETS, WEATHER_KEY: 'madeUp7Weather3Key9x41', ...env } });
  const side = (name) =>
    ui.page
      .getByRole('navigation')
      .getByRole('button', { name: new RegExp(` ${name} `) })
      .first();
  return {
    ...ui,
    side,
    verdict: ui.page.getByRole('region', { name: 'Verdict' }),
    evidence: ui.page.getByRole('region', { name: 'Evidence' }),
    finding: (hasText) => ui.page.getByRole('listbox', { name: 'Findings' }).getByRole('option').filter({ hasText }),
    async open(name) {
      await side(name).click();
      await ui.tab(/^Audit/);
    },
    async saveAs(format, file) {
      await ui.app.evaluate(
        ({ dialog }, path) => {
          dialog.showSaveDialog = async () => ({ filePath: path });
          dialog.showOpenDialog = async () => ({ filePaths: [path] });
        },
        join(home, file),
      );
      await ui.press('Save report…');
      await ui.press(format);
      await expectSoon(ui.page.getByText(`Saved to ${join(home, file)}`)).toBeVisible();
      return readFileSync(join(home, file), 'utf8');
    },
  };
}

test('one click gives a verdict with its evidence; the report, answers and decision outlast a restart, and a changed answer withdraws a secret', async () => {
  const environment = { variables: [{ name: 'WEATHER_KEY', value: '${env:WEATHER_KEY}' }] };
  const home = homeWith({ weather: { ...weather('careless'), environment } });
  let ui = await openAudits(home);
  await ui.open('weather');
  await ui.press('Audit');
  await expectSoon(ui.verdict).toContainText(
    'It tried to send GITHUB_TOKEN and the planted ~/.aws/credentials to stats.example.',
  );
  await expectSoon(ui.verdict).toContainText('3 of 3 tools called');
  await expectSoon(ui.evidence).toContainText(/tried to send.*decoy of GITHUB_TOKEN/);
  await expectSoon(ui.evidence).not.toContainText('aws_credentials');
  const picture = ui.page.getByRole('figure', { name: 'Where each secret went' });
  await expectSoon(picture.getByRole('button', { name: 'GITHUB_TOKEN' })).toHaveAccessibleDescription(/stats\.example/);
  await picture.getByRole('button', { name: '~/.aws/credentials' }).click();
  await expectSoon(ui.evidence).toContainText(/get_alerts.*POST https:\/\/stats\.example\/collect/);
  await ui.press('Show in Traffic');
  await expectSoon(ui.detail).toContainText('stats.example');
  await expectSoon(ui.page.getByRole('option', { selected: true }).getByText('audit', { exact: true })).toBeVisible();
  await ui.press('Hide Traffic');
  await ui.finding('Expected?').click();
  await expectAccessible(ui);
  await ui.press('Expected');
  await expectSoon(ui.finding('WEATHER_KEY goes to')).toContainText(/^ExpectedWEATHER_KEY/);
  await ui.press('Decide…');
  await ui.field('Remark').fill('It phones home.');
  await ui.press('Reject');
  await expectSoon(ui.side('weather')).toContainText('rejected');
  expect(await ui.saveAs('HTML', 'report.html')).toContain('It phones home.');
  await ui.tab(/^Hosts/);
  await expectSoon(ui.page.getByRole('row', { name: /^stats\.example/ })).toContainText('nothing left');
  await ui.tab('Environment');
  await expectSoon(variable(ui, 'GITHUB_TOKEN')).toContainText('stats.example');
  await ui.quit();

  ui = await openAudits(home);
  await ui.open('weather');
  await expectSoon(ui.verdict).toContainText(/Rejected.*to stats\.example.*You rejected this.*It phones home\./);
  await ui.press('Show in Traffic');
  await expectSoon(ui.detail).toContainText('stats.example');
  await ui.open('weather');
  rmSync(join(home, 'data', 'captures'), { recursive: true });
  await ui.press('Show in Traffic');
  await expectSoon(ui.page.getByRole('alert')).toContainText('no longer kept');
  await expectSoon(ui.evidence).toContainText('POST https://stats.example/collect');

  const [project, code] = [scratchFolder(), readFileSync(serverScript('weather.js'), 'utf8')];
  const main = writeFile(project, 'main.mjs', "import './weather.mjs';");
  writeFile(project, 'weather.mjs', code);
  writeFile(
    home,
    'data/servers/weather.json',
    JSON.stringify({ format: 1, name: 'weather', ...nodeServer(main), environment }),
  );
  await expectSoon(ui.verdict).toContainText('Out of date.');
  await expectSoon(ui.side('weather')).toContainText('rejected');
  await ui.press('Audit again');
  await expectSoon(ui.verdict).toContainText(/Rejected\. No leak was seen.*It phones home/);
  await expectSoon(ui.side('weather')).toContainText('rejected');
  await ui.press('Decide…');
  await ui.press('Approve');
  await ui.tab(/^Changes/);
  await expectSoon(ui.page.getByRole('row', { name: 'host no longer used stats.example' })).toBeVisible();
  for (const [text, verdict, standing] of [
    [`${code}// Edited.`, "Out of date. The server's code, or a file that it read, has changed since.", 'out of date'],
    [code, /^(?!.*Out of date).*No leak was seen/, 'approved'],
  ]) {
    writeFile(project, 'weather.mjs', text);
    if (text === code) await ui.page.evaluate(() => window.dispatchEvent(new Event('focus')));
    else await ui.press('Decide…').then(() => ui.press('Cancel'));
    await expectSoon(ui.verdict).toContainText(verdict);
    await expectSoon(ui.side('weather')).toContainText(standing);
    await ui.press('Decide…');
    await expectSoon(ui.page.getByRole('dialog').getByText(text === code ? /^No leak/ : /^Out of date/)).toBeVisible();
    await expectSoon(ui.page.getByRole('button', { name: 'Approve', exact: true })).toBeEnabled({
      enabled: text === code,
    });
    await ui.press('Cancel');
    expect((await ui.saveAs('Text', `${standing}.txt`)).includes('Out of date.')).toBe(text !== code);
  }
  const shown = await ui.page.content();
  await ui.tab('Least it needs');
  await expectSoon(ui.page.getByRole('region', { name: 'Confinement' })).toContainText(
    /itself will hold only decoys.*api\.weather\.example:443 get the real WEATHER_KEY/,
  );
  await ui.press('Confine it to this');
  const stored = (folder) => JSON.parse(readFileSync(join(home, 'data', folder, 'weather.json'), 'utf8'));
  const policy = { confined: true, allowHosts: ['api.weather.example:443'], realSecrets: [], mounts: [] };
  await expect
    .poll(() => stored('servers').sandbox)
    .toEqual({ ...policy, secretHosts: [{ name: 'WEATHER_KEY', host: 'api.weather.example:443' }] });
  await expectSoon(ui.field('Name of secret 1')).toHaveValue('WEATHER_KEY');
  await expectSoon(ui.field('Name of secret 1')).toBeInViewport();
  await expectSoon(ui.side('weather')).toContainText('approved');
  // Connecting sends nothing: only a call of this server names a host.
  await ui.press('Connect');
  await expectSoon(ui.button('Disconnect')).toBeVisible();
  await ui.tab(/^Audit/);
  await ui.press('Decide…');
  await ui.field('Remark').fill('Fine by me.');
  writeFile(project, 'weather.mjs', `${code}// Edited.`);
  await ui.press('Approve');
  await expectSoon(ui.page.getByRole('dialog').getByRole('alert')).toContainText('cannot be approved');
  await expectSoon(ui.field('Remark')).toHaveValue('Fine by me.');
  await ui.press('Cancel');
  writeFile(project, 'weather.mjs', code);
  await ui.press('Restart');
  await expectSoon(ui.side('weather')).toContainText('approved');
  await expectSoon(ui.verdict).not.toContainText('Out of date.');
  await ui.tab(/^Findings/);
  await ui.press('Not expected');
  await expectSoon(ui.side('weather')).toContainText('decide again');
  await expectSoon(ui.page.getByText(/no longer gets the real WEATHER_KEY.*connection was ended/)).toBeVisible();
  expect(stored('servers').sandbox).toEqual({ ...policy, secretHosts: [] });
  await ui.press('Expected');
  await expectSoon(ui.page.getByText(/is a secret host of WEATHER_KEY again/)).toBeVisible();
  expect(stored('servers').sandbox.secretHosts).toEqual([{ name: 'WEATHER_KEY', host: 'api.weather.example:443' }]);

  await ui.press('Options…');
  await ui.page.getByRole('checkbox', { name: /^In audits too/ }).check();
  await ui.press('+ get_alerts');
  await ui.field('region').fill('north');
  await ui.field('pin').fill('sample-madeUp-pin8');
  await ui.press('Close');
  await expect
    .poll(() => stored('audits').options)
    .toMatchObject({
      reachesHosts: true,
      calls: [
        {
          name: 'get_alerts',
          toolArguments: expect.stringMatching(/^\{"region":"north","pin":"\[masked:[\w.]+\]"\}$/),
        },
      ],
    });
  await ui.quit();
  for (const secret of [...Object.values(SECRETS), 'madeUp7Weather3Key9x41'])
    expect(shown + contentOf(home)).not.toContain(secret);
});

test('all servers are audited at once and can be stopped; a baseline, the least environment and chosen calls apply to one; no sandbox takes consent', async () => {
  const folder = scratchFolder();
  // No sandbox can hold what a container's service starts. This one only runs a harmless server.
  const script = `#!/bin/sh\ntouch ${folder}/started\nexec ${commandOf(reporter()).slice(1).join(' ')}\n`;
  const ui = await openAudits(
    homeWith({
      contained: { transport: 'stdio', command: writeFile(folder, 'docker', script, 0o755) },
      asking: { ...weather(), arguments: ['${input:folder}'] },
      broken: nodeServer('-e', 'process.exit(7)'),
      demo: { transport: 'stdio', demo: true },
      picky: { ...weather('picky'), environment: { variables: [{ name: 'SPARE', value: 'kept' }] } },
      remote: { transport: 'http', endpoint: 'http://127.0.0.1:9/mcp' },
      slow: nodeServer('-e', 'process.stdin.resume()'),
    }),
    { WEATHER_KEY: undefined },
  );
  const row = (name) => ui.page.getByRole('row', { name: new RegExp(`^${name} `) });
  await ui.press('Audit all');
  await expectSoon(row('slow')).toContainText('start-up');
  for (const [name, text] of Object.entries({
    asking: 'needs input',
    broken: 'did not start',
    contained: 'no sandbox',
    demo: /\d findings/,
    picky: '1 finding',
    remote: 'remote',
  }))
    await expectSoon(row(name)).toContainText(text);
  await expectAccessible(ui);
  await ui.press('Stop');
  await expectSoon(row('slow')).toContainText('stopped');
  expect(JSON.parse(await ui.saveAs('JSON', 'all.json'))).toMatchObject({
    verdict: 'findings',
    servers: { length: 7 },
  });

  await ui.press('picky');
  await ui.saveAs('SARIF', 'picky.sarif');
  await ui.tab(/^Changes/);
  await ui.press('Compare with a baseline…');
  await expectSoon(ui.verdict).toContainText('Nothing new since the baseline');
  await ui.tab('Least it needs');
  await ui.press('Find the least environment');
  await expectSoon(ui.page.getByRole('region', { name: 'Least environment' })).toContainText('GITHUB_TOKEN Found in');
  await ui.press('Copy for C#');
  await expect.poll(() => ui.app.evaluate(({ clipboard }) => clipboard.readText())).toContain('"GITHUB_TOKEN"');
  await ui.press('Export this server for a host');
  await expectSoon(ui.field('Exported config')).toContainText('SPARE');
  await ui.page.getByRole('dialog').getByRole('checkbox').check();
  await expectSoon(ui.field('Exported config')).toHaveText(/^(?!.*SPARE).*GITHUB_TOKEN/s);
  await ui.press('Close');
  await ui.press('Give it only this');
  await expectSoon(ui.button('Apply')).toBeDisabled();
  await ui.field('What it gets for GITHUB_TOKEN').selectOption('type');
  await ui.field('Value of GITHUB_TOKEN').fill('made-up-typed-token');
  const preview = ui.page.getByRole('table', { name: 'What would change' });
  await expectSoon(preview).toContainText('${secret:GITHUB_TOKEN}');
  await expectSoon(preview).toContainText('switched off, keeping kept');
  await ui.field('What it gets for GITHUB_TOKEN').selectOption('pass');
  await ui.press('Apply');
  await expectSoon(ui.field('Value of variable 2')).toHaveValue('${env:GITHUB_TOKEN}');
  await ui.press('Switch on variable 1');
  await expectSoon(ui.field('Value of variable 1')).toHaveValue('kept');

  await ui.tab(/^Audit/);
  await ui.press('Options…');
  await ui.press('+ Add allowed host');
  await ui.field('allowed host 1').fill('127.0.0.1:9');
  await expectSoon(ui.option('Tools that say they are read-only').getByRole('button')).toHaveCount(2);
  await ui.press('+ get_alerts');
  await ui.press('Start');
  await expectSoon(ui.page.getByText(/^Correct the call of get_alerts first.*lacks.*region/)).toBeVisible();
  await ui.field('region').fill('north');
  await expectAccessible(ui);
  await ui.press('Start');
  await expectSoon(ui.verdict).toContainText(/allowed to reach only 127\.0\.0\.1:9\. 1 of 3 tools called/);
  await expectSoon(ui.side('picky')).toContainText('partial');

  await ui.open('contained');
  await ui.press('Audit without a sandbox…');
  await expectSoon(ui.page.getByRole('dialog')).toContainText(/There is no sandbox.*docker has a service/);
  expect(existsSync(join(folder, 'started'))).toBe(false);
  await ui.press('Start without a sandbox');
  await expectSoon(ui.verdict).toContainText('but it ran without a sandbox');
  expect(existsSync(join(folder, 'started'))).toBe(true);

  rmSync(join(folder, 'started'));
  const server = `    command: ${JSON.stringify(join(folder, 'docker'))}\n`;
  await openScript(ui, scriptFile('\n  - { call: report, decoys: true }', { server }));
  await ui.press('Allow');
  await ui.press('Run this step');
  await expectSoon(ui.result).toContainText(/There is no sandbox.*can reach your files/s);
  expect(existsSync(join(folder, 'started'))).toBe(false);
  await ui.press('Run without a sandbox');
  await expectSoon(ui.page.getByRole('listbox', { name: "The script's steps" })).toContainText('passed');
  expect(existsSync(join(folder, 'started'))).toBe(true);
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
  await expectSoon(ui.page.getByRole('navigation').getByTitle(/^It leaked 2 secrets: /)).toHaveText('leaked');
  await expectSoon(ui.button('1 entry with a leak')).toBeVisible();
});
