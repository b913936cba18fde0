import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GREETING, mockHttp, textResult } from '../support/mock-http.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf, scripted, startSdkHttp } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const SKILL = '---\nname: s\n---\n';

function editable({ reply, refuse, notify, text, greeting, load }, { file, skill, digest }) {
  const word = load('node:fs').readFileSync(file, 'utf8');
  const entry = (name, resources) => ({ uri: `skill://${name}/SKILL.md`, frontmatter: { name: 's' }, resources });
  const capabilities = {
    tools: {},
    resources: {},
    tasks: { list: {} },
    extensions: { 'io.modelcontextprotocol/skills': {} },
  };
  // Slow to stop, once it has been told to be.
  if (word === 'slow') setInterval(() => {}, 1000);
  return {
    initialize: ({ id }) => reply(id, { ...greeting, capabilities }),
    'tools/call': ({ id }) => {
      if (word === 'sound') notify('notifications/tasks/status', { taskId: 't1', status: 'working' });
      reply(id, text(`I am ${word}`));
    },
    'tasks/list': ({ id }) => reply(id, { tasks: [] }),
    'tasks/get': ({ id }) => refuse(id, -32602),
    'resources/list': ({ id }) => reply(id, { resources: [{ uri: 'file:///a', name: 'a' }] }),
    'resources/read': ({ id, params: { uri } }) => reply(id, { contents: [{ uri, text: skill }] }),
    'skills/list': ({ id }) => reply(id, { skills: [entry('dynamic', 'dynamic')] }),
    'skills/get': ({ id, params: { uri } }) =>
      reply(id, { skill: entry('fixed', [{ uri, size: skill.length, digest }]) }),
  };
}

test('a run waits for a restart, what an earlier process said is old, and a slow stop keeps no window shut', async () => {
  const file = writeFile(scratchFolder(), 'word', 'sound');
  const digest = `sha256:${createHash('sha256').update(SKILL).digest('hex')}`;
  const ui = await openApp([
    'open',
    '--shutdown-timeout',
    '60000',
    ...commandOf(scripted(editable, { file, skill: SKILL, digest })),
  ]);
  const old = ui.page.getByRole('note');
  await ui.tab(/^Skills/);
  await ui.field('file').fill('notes.md');
  await ui.press('Read');
  await expectSoon(ui.result).toContainText('Not checked: the files of a dynamic skill');
  await ui.press(/Read another URI/);
  await ui.field('uri').fill('skill://fixed/SKILL.md');
  await ui.press('Read');
  await expectSoon(ui.result).toContainText('Verified');
  await ui.tab(/^Tools/);
  await ui.run('act');
  await expectSoon(ui.result).toContainText('I am sound');

  writeFileSync(file, 'slow');
  await ui.page.keyboard.press('ControlOrMeta+r');
  await ui.page.keyboard.press('ControlOrMeta+Enter');
  await expectSoon(ui.result).toContainText('I am slow');
  await expectSoon(old).toBeHidden();
  await ui.tab(/^Skills/);
  await expectSoon(old).toContainText(/^Old, from today .* restarted/);
  await ui.tab(/^Tasks/);
  await expectSoon(ui.page.getByRole('list', { name: 'Tasks' })).toContainText('gone');
  await ui.tab(/^Checks/);
  await expectSoon(ui.button('Check every list')).toBeVisible();
  await expectSoon(old).toBeHidden();

  await ui.page.keyboard.press('ControlOrMeta+k');
  await ui.page.keyboard.type('Export HTTP as HAR');
  await ui.page.keyboard.press('Enter');
  await expectSoon(ui.page.getByText(/^There is nothing to export/)).toBeVisible();

  const pid = Number((await ui.page.getByText(/^pid \d+$/).textContent()).slice(4));
  await ui.page.close();
  const second = await openApp([], { home: ui.home });
  await second.status('Not connected');
  process.kill(pid);

  writeFileSync(file, 'audited');
  await second.tab(/^Audit/);
  await second.press('Audit');
  await expectSoon(second.button('Audit again')).toBeVisible();
  await expectSoon(second.page.getByRole('tab', { name: /^Checks/ })).toHaveCount(0);
});

test('a call gets its result across Detach and Resume, and a pasted id claims nothing', async () => {
  const url = await startSdkHttp();
  const ui = await openApp(['open', '--url', url, '--protocol', '2025-11-25']);
  const sessionId = (await ui.button(/^session /).getAttribute('title')).split(' ').at(-1);
  await ui.run('slow_count', { steps: '30', stepMs: '100' });
  await expectSoon(ui.result.getByRole('progressbar')).toBeVisible();
  await ui.press('Detach');
  await expectSoon(ui.result).toContainText('once the session is resumed');
  await ui.press('Resume');
  await expectSoon(ui.result).toContainText('Counted to 30.');
  await expectSoon(ui.page.getByRole('note')).toBeHidden();

  await ui.press('Detach');
  await ui.press('Forget this session');
  await ui.press('Resume session…');
  await ui.field('Session id').fill(sessionId);
  await ui.page.keyboard.press('Enter');
  await ui.tab('Capabilities');
  await expectSoon(ui.page.getByRole('region', { name: 'The server' })).toContainText('for the modelNot known');
  for (const name of ['Tasks', 'Skills']) await expectSoon(ui.page.getByRole('tab', { name })).toBeVisible();
});

test('over HTTP, Retry brings the result, a failed call has its reason, and a failed resume stays listed', async () => {
  let streamsWork = false;
  const calls = [
    async (exchange) => {
      await exchange.stream().event(undefined, 'e1');
      exchange.response.end();
    },
    ({ status }) => status(502, 'upstream is down'),
    ({ socket }) => socket.destroy(),
    ({ status }) => status(400, 'Bad Request: No valid session ID provided'),
  ];
  const server = await mockHttp({
    initialize: ({ reply }, n) => reply(GREETING, { 'mcp-session-id': `s${n}` }),
    'tools/call': (exchange, n) => calls[n - 1](exchange),
    GET(exchange) {
      if (!exchange.headers['last-event-id']) return exchange.status(405);
      if (!streamsWork) return exchange.status(503);
      return exchange.stream().event(server.all('tools/call')[0].responseTo(textResult('at last')), 'e2');
    },
  });
  const ui = await openApp(['open', '--url', server.endpoint, '--reconnection-interval', '10']);
  await ui.run('act');
  await expectSoon(ui.button('Retry')).toBeVisible();
  streamsWork = true;
  await ui.press('Retry');
  await expectSoon(ui.result).toContainText('at last');

  for (const reason of ['502', 'closed without an answer']) {
    await ui.press('Run');
    await expectSoon(ui.result).toContainText(reason);
  }
  await ui.filter('tool:act is:error');
  await expectSoon(ui.rows()).toHaveText([/502 Bad Gateway/, /closed without an answer/]);
  await ui.rows().last().click();
  await ui.press('Mark for comparison');
  await ui.filter('tool:act status:5xx');
  await expectSoon(ui.rows()).toHaveText([/502 Bad Gateway/]);
  await ui.rows().click();
  await ui.tab('Outcome');
  await expectSoon(ui.detail).toContainText('502 Bad Gateway');
  await ui.press('Compare with the marked entry');
  await expectSoon(ui.page.getByRole('dialog')).toContainText(/closed without an answer.*502 Bad Gateway/);
  await ui.page.keyboard.press('Escape');

  await ui.press('Run');
  await expectSoon(ui.page.getByText('The session expired, so a fresh one was started.')).toBeVisible();
  await ui.status('Connected');
  await ui.press('Detach');
  await ui.status('Detached');
  server.stop();
  await ui.press('Resume');
  await ui.status('Failed');
  await expectSoon(ui.button('Resume')).toBeVisible();
  await ui.quit();
  expect(contentOf(join(ui.home, 'data', 'sessions'))).toContain('"s2"');
});
