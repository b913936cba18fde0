import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { porthole } from '../support/cli.js';
import { HOSTILE, hostileServer, RAW_CONTROLS } from '../support/hostile.js';
import { cliScript, scratchEnvironment } from '../support/paths.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf, scripted } from '../support/servers.js';
import { expectToFit } from '../support/axe.js';
import { expectSoon, openApp } from '../support/window.js';

const env = { [`A${HOSTILE.replaceAll('=', '')}`]: HOSTILE };

async function expectOnlyText({ page }, where) {
  const { active, text, title } = await page.evaluate(() => ({
    active: [
      ...document.querySelectorAll('.injected, iframe, img:not([src^="data:image"]), a[href]:not([href^=http])'),
    ].map((element) => element.outerHTML),
    text: document.body.innerText,
    title: document.title,
  }));
  const controls = [...text.matchAll(RAW_CONTROLS)].map(({ index }) => text.slice(Math.max(0, index - 200), index));
  expect({ where, active, controls: controls.slice(0, 2), title }).toEqual({
    where,
    active: [],
    controls: [],
    title: 'Porthole',
  });
  await expectToFit(page, [1]);
}

test('what a server or a profile says stays text on every tab, in Traffic and in the palette', async () => {
  const ui = await openApp(['open', '--name', HOSTILE, ...commandOf(hostileServer())], { env });
  await ui.press('Run');
  await expectSoon(ui.result).toContainText('<img class=injected');
  await expectSoon(ui.rows('stray stdout')).toContainText('<img class=injected');
  const panel = ui.page.getByRole('tabpanel').first();
  for (const tab of await ui.page.getByRole('tablist', { name: 'Server' }).getByRole('tab').all()) {
    await tab.click();
    const name = await tab.textContent();
    if (/^(Resources|Prompts|Environment)/.test(name))
      await panel.getByRole('listbox').getByRole('option').filter({ hasText: 'injected' }).last().click();
    if (/^(Resources|Prompts)/.test(name)) {
      await ui.page.keyboard.press('Control+Enter');
      await expectSoon(ui.result).toContainText('<img class=injected');
    }
    await expectSoon(panel).not.toBeEmpty();
    await expectOnlyText(ui, name);
  }
  for (const kind of [
    'method:tools/call',
    'kind:stderr',
    'kind:stdout',
    'method:notifications/message',
    'kind:request method:initialize',
  ]) {
    await ui.filter(kind);
    await expectSoon(ui.rows('')).toHaveCount(1);
    await ui.rows('').click();
    await expectSoon(ui.detail).toContainText('injected');
    await expectOnlyText(ui, kind);
  }
  await ui.page.keyboard.press('Control+k');
  await expectSoon(ui.page.getByRole('dialog')).toContainText('injected');
  await expectOnlyText(ui, 'the palette');
  await ui.page.keyboard.press('Escape');
  await ui.tab('Audit');
  await ui.press('Audit');
  for (const part of [/^Findings/, /^Tools \d/]) {
    await ui.page.getByRole('tablist', { name: 'Report' }).getByRole('tab', { name: part }).click();
    await expectSoon(panel).toContainText('<img class=injected');
    await expectOnlyText(ui, `the audit's ${part}`);
  }
});

test('it cannot drive the terminal through any command, and stays text in the HTML report', async () => {
  const home = scratchFolder();
  const target = ['--name', HOSTILE, ...commandOf(hostileServer())];
  const run = (...args) => porthole(args, { home, env });
  const commands = [
    ...['tools', 'resources', 'templates', 'prompts'].map((kind) => ['list', kind]),
    ['call', HOSTILE],
    ['request', 'refuse'],
    ['info'],
    ['check'],
    ['prompt', HOSTILE],
    ['read', HOSTILE],
    ['env'],
    ['audit', '--call', HOSTILE.split('=')[0]],
  ];
  await run('call', HOSTILE, '--capture', 'c.jsonl', ...target);
  for (const args of [...commands.map((command) => [...command, ...target]), ['log', 'c.jsonl']])
    for (const { stdout, stderr } of await Promise.all([run(...args), run('--json', ...args)])) {
      expect(stdout + stderr, args[0]).toContain('</script>');
      expect((stdout + stderr).match(RAW_CONTROLS), args[0]).toBeNull();
    }

  const report = writeFile(home, 'report.html', (await run('audit', '--format', 'html', ...target)).stdout);
  const ui = await openApp([], { home });
  const shown = await ui.app.evaluate(async ({ BrowserWindow }, path) => {
    const viewer = new BrowserWindow({ show: false });
    await viewer.loadFile(path);
    const found = await viewer.webContents.executeJavaScript(`({
      active: document.querySelectorAll('.injected, a, img, script:not([type="application/json"])').length,
      wide: document.body.scrollWidth > innerWidth,
      text: document.body.innerText,
    })`);
    viewer.destroy();
    return found;
  }, report);
  expect(shown).toEqual({ active: 0, wide: false, text: expect.stringContaining('<img class=injected') });
});

test("a host's config and a script stay text too", async () => {
  const home = scratchFolder();
  const entry = { command: HOSTILE, args: [HOSTILE + 'W'.repeat(3000)], cwd: HOSTILE, env };
  const config = { mcpServers: { [HOSTILE]: entry, [`broken ${HOSTILE}`]: { command: 'a', type: HOSTILE } } };
  writeFile(home, '.cursor/mcp.json', JSON.stringify(config));
  const { command, arguments: args } = hostileServer();
  const step = {
    title: HOSTILE,
    note: HOSTILE,
    call: HOSTILE,
    arguments: { [HOSTILE]: HOSTILE },
    expect: { contains: `no ${HOSTILE}` },
  };
  const script = {
    porthole: 'script',
    format: 1,
    title: HOSTILE,
    servers: { one: { command, args: [...args, HOSTILE] } },
    steps: [step],
  };
  writeFile(home, 'a.porthole.yaml', JSON.stringify(script));

  for (const words of [
    ['import', '--machine', '--dry-run'],
    ['audit', '--machine'],
    ['export', 'codex', '--config', '.cursor/mcp.json', '--server', HOSTILE],
    ['run', 'a.porthole.yaml', '--dry-run'],
    ['run', 'a.porthole.yaml', '--junit', 'junit.xml'],
  ]) {
    const { stdout, stderr } = await porthole(words, { home });
    expect(stdout, words[0]).toContain('</script>');
    expect((stdout + stderr).match(RAW_CONTROLS), words[0]).toBeNull();
  }

  const ui = await openApp(['open', 'a.porthole.yaml'], { home });
  const junit = await ui.page.evaluate(
    (xml) => {
      const report = new DOMParser().parseFromString(xml, 'text/xml');
      return [...new Set([...report.querySelectorAll('*')].map(({ tagName }) => tagName))];
    },
    readFileSync(join(home, 'junit.xml'), 'utf8'),
  );
  expect(junit).toEqual(['testsuites', 'testsuite', 'testcase', 'failure']);
  await expectSoon(ui.button('Allow')).toBeVisible();
  await expectOnlyText(ui, 'the consent');
  await ui.press('Allow');
  await ui.press('Present');
  await expectSoon(ui.page.getByText('Not sent yet.')).toBeVisible();
  await ui.page.keyboard.press('ArrowRight');
  await expectSoon(ui.page.getByText(/^resource link/)).toBeVisible();
  await expectOnlyText(ui, 'the presentation');
  await ui.page.keyboard.press('Escape');
  await ui.press('Configs on this machine');
  await expectSoon(ui.page.getByRole('table').first()).toContainText('injected');
  await expectOnlyText(ui, "the machine's audit");
  await ui.page.getByRole('navigation').getByRole('button', { name: 'Import' }).click();
  await expectSoon(ui.page.getByRole('dialog')).toContainText('injected');
  await expectOnlyText(ui, 'the import');
});

test('a copied command has no control character, and a shell reads it as the same call', async () => {
  const tool = `a${HOSTILE}`;
  const server = scripted(
    ({ reply, text }, name) => ({
      'tools/list': ({ id }) => reply(id, { tools: [{ name, inputSchema: { type: 'object' } }] }),
      'tools/call': ({ id, params }) => reply(id, text(params.name === name ? 'the same tool' : 'another tool')),
    }),
    tool,
  );
  const ui = await openApp(['open', ...commandOf(server)]);
  await ui.press('Run');
  await ui.rows('tools/call').click();
  await ui.press('Copy as a porthole command');
  const clipboard = () => ui.app.evaluate((electron) => electron.clipboard.readText());
  await expect.poll(clipboard).toMatch(/^porthole .*injected/);
  const line = await clipboard();
  expect(line.match(RAW_CONTROLS)).toBeNull();
  const printed = execFileSync('sh', ['-c', `porthole() { node "${cliScript}" "$@"; }; ${line}`], {
    cwd: ui.home,
    env: scratchEnvironment(ui.home),
    encoding: 'utf8',
  });
  expect([printed.includes('the same tool'), existsSync(join(ui.home, 'ran'))]).toEqual([true, false]);
});
