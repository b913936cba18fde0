import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../support/paths.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { answerDialogs, scriptFile } from '../support/scripts.js';
import { scripted } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const TOKEN = 'ghp_madeUp0123456789madeUp0123456789abcd';

const drawingServer = () =>
  scripted(({ reply, text, greeting, load }) => {
    load('node:fs').writeFileSync('started', '');
    const properties = { combo: { type: 'string', format: 'password' } };
    const tool = (name, _meta) => ({ name, inputSchema: { type: 'object', properties }, _meta });
    const page = '<p></p><script>document.querySelector("p").textContent = { token: String }.token("Drawn")</script>';
    return {
      initialize: ({ id }) => reply(id, { ...greeting, capabilities: { tools: {}, resources: {} } }),
      'tools/list': ({ id }) =>
        reply(id, { tools: [tool('tell'), tool('click'), tool('draw', { ui: { resourceUri: 'ui://globex/page' } })] }),
      'tools/call': ({ id, params: { name, arguments: { who = '' } = {} } }) =>
        reply(
          id,
          load('node:fs').existsSync('broken')
            ? { ...text('The bug'), isError: true }
            : text(
                `${name}: Globex, ${process.env.API_TOKEN}, ${process.cwd()}\nDB_PASSWORD=never-told-9x7\n${who.length} letters`,
              ),
        ),
      'resources/read': ({ id, params: { uri } }) =>
        reply(id, { contents: [{ uri, mimeType: 'text/html;profile=mcp-app', text: page }] }),
    };
  });

/** Does what a click in the second step's App does. */
const click = ({ page }, customer) =>
  page.evaluate(async (who) => {
    const ask = async (name, input) => (await window.porthole.request(name, input)).value;
    const { scriptId, steps } = await ask('getRun');
    const { viewId } = await ask('openView', { scriptId, key: steps[1].key });
    const [method, params] = ['tools/call', { name: 'click', arguments: { who } }];
    await ask('noteViewMessage', {
      viewId,
      dir: 'in',
      text: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
    });
    return ask('requestForView', { viewId, method, params: JSON.stringify(params) });
  }, customer);

test('a script and its masked recording move together, and present on another machine without starting anything', async () => {
  const project = scratchFolder();
  const script = scriptFile(' [{ call: tell, title: Initech, arguments: { combo: Vault88Combo } }, { call: draw }]', {
    folder: project,
    more: 'hide: [Globex, outcome]\n',
    server: `    command: node\n    args: ${JSON.stringify(drawingServer().arguments)}\n    env: { API_TOKEN: "\${env:GITHUB_TOKEN}" }\n`,
  });
  const inTheWay = writeFile(project, 'show.recording.jsonl', 'Something else\n');
  const author = await openApp(['open', script], { env: { GITHUB_TOKEN: TOKEN } });
  await expectSoon(author.page.getByText(/show.recording.jsonl was not read.*not a Porthole capture/)).toBeVisible();
  await author.press('Allow');
  await author.press('Rehearse');
  await expectSoon(author.page.getByText(/show.recording.jsonl was not written/)).toBeVisible();
  expect(readFileSync(inTheWay, 'utf8')).toBe('Something else\n');
  rmSync(inTheWay);
  await expectSoon(author.page.getByText('holds the password for "combo"')).toBeVisible();
  for (const who of ['Globex', 'outcome']) await click(author, who);
  await author.press('Stop');
  await expect.poll(() => existsSync(inTheWay), { timeout: 20_000 }).toBe(true);
  await author.page.evaluate(async () => {
    const { scriptId } = (await window.porthole.request('getRun')).value;
    await window.porthole.request('runScript', { scriptId, purpose: 'rehearsal' });
    await window.porthole.request('endRun');
  });

  const demos = join(project, 'demos');
  mkdirSync(demos);
  await answerDialogs(author, join(demos, 'talk.porthole.yaml'));
  await author.press('More about this script');
  await author.page.getByRole('menuitem', { name: 'Move the file…' }).click();
  await expect.poll(() => readdirSync(project).toSorted(), { timeout: 20_000 }).toEqual(['demos', 'started']);
  expect(readFileSync(join(demos, 'talk.porthole.yaml'), 'utf8')).toContain('cwd: ..');
  expect(readFileSync(join(demos, 'talk.recording.jsonl'), 'utf8')).not.toMatch(
    new RegExp(`madeUp|never-told|Vault88|holds the password|globex|${project}|${author.home}`, 'i'),
  );

  const recording = () => readFileSync(join(demos, 'talk.recording.jsonl'), 'utf8');
  expect(recording()).toContain('DB_PASSWORD');
  const moved = readFileSync(join(demos, 'talk.porthole.yaml'), 'utf8');
  writeFile(demos, 'talk.porthole.yaml', moved.replace('Globex,', 'Globex, DB_PASS,'));
  await expect.poll(recording, { timeout: 20_000 }).not.toContain('DB_PASS');

  expect(recording()).toContain('1. Initech');
  writeFile(demos, 'talk.porthole.yaml', moved.replace('Globex,', 'Globex, DB_PASS,').replace('Initech', 'Renamed'));
  await expect.poll(recording, { timeout: 20_000 }).toContain('1. Renamed');
  await expectSoon(author.page.locator('.side-detail').last()).toHaveText(/\d:\d\d/);

  const elsewhere = scratchFolder();
  cpSync(demos, join(elsewhere, 'demos'), { recursive: true });
  const guest = await openApp(['open', join(elsewhere, 'demos', 'talk.porthole.yaml')]);
  const { page } = guest;
  await guest.press('Present the recording');
  await expectSoon(guest.button('→ Send')).toBeVisible();
  await expectSoon(page.locator('body')).toContainText('combo');
  expect(await page.locator('body').innerText()).not.toContain('Vault88');
  await guest.press('→ Send');
  await expectSoon(guest.result).toContainText('tell: •••• hidden');
  await guest.press('→ Next');
  await guest.press('→ Send');
  await expectSoon(guest.result).toContainText('runs only once you have allowed the script');
  await expectSoon(page.locator('iframe')).toHaveCount(0);
  for (const key of ['l', 'a']) await page.keyboard.press(key);
  await expectSoon(guest.result).toContainText('allow it first');
  await page.keyboard.press('t');
  await guest.press('Esc Close traffic');
  await guest.press('Esc Leave');

  await guest.press('Allow');
  await guest.press('Present the recording');
  await guest.press('→ Send');
  await guest.press('→ Next');
  await guest.press('→ Send');
  await expectSoon(page.frameLocator('iframe').locator('p')).toHaveText('Drawn');
  // As the App's masked code and a masked result name them.
  expect(await click(guest, 'hidden_3')).toContain('7 letters');
  expect(await click(guest, '[masked:hidden]')).toContain('6 letters');
  expect(await click(guest, 'Other')).toContain('was not recorded');
  expect(readdirSync(elsewhere)).toEqual(['demos']);

  // The step with the App is removed, and the server breaks.
  expect(recording()).toContain('click: ');
  writeFile(project, 'broken', '');
  writeFile(demos, 'talk.porthole.yaml', moved.replace(/,\s*{\s*call: draw\s*}/, ''));
  await answerDialogs(author, join(project, 'bug.html'));
  await author.page.evaluate(async () => {
    const { scriptId } = (await window.porthole.request('getRun')).value;
    await window.porthole.request('runScript', { scriptId, purpose: 'rehearsal' });
    await window.porthole.request('shareScript', { scriptId });
  });
  expect(recording()).toContain('tell: ');
  expect(recording()).not.toMatch(/click: |draw: /);
  expect(readFileSync(join(project, 'bug.html'), 'utf8')).toContain('The bug');

  await answerDialogs(author, join(project, 'traffic.html'));
  const exported = await author.page.evaluate(async () => {
    const { captureId } = (await window.porthole.request('getRun')).value;
    return window.porthole.request('shareCapture', { captureId, query: '', groups: ['messages'] });
  });
  expect(exported.value).toBe('traffic.html');

  // The tour of an earlier release is replaced, unless it was edited.
  const ask = (name, input) =>
    page.evaluate(async (sent) => (await window.porthole.request(...sent)).value, [name, input]);
  const tour = { scriptId: await ask('openTour') };
  const { path, version } = await ask('getScript', tour);
  const first = readFileSync(join(root, 'test/fixtures/first-tour.porthole.yaml'), 'utf8');
  for (const text of [first, `${first}# Mine\n`]) {
    writeFileSync(path, text);
    expect((await ask('getScript', tour)).version === version).toBe(text === first);
  }
});
