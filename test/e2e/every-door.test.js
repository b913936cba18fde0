// A password goes through every way of making a call, and is then looked for wherever Porthole leaves text.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { porthole, startPorthole } from '../support/cli.js';
import { serverScript } from '../support/paths.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';
import { answerDialogs, HEAD, scriptFile } from '../support/scripts.js';
import { commandOf, nodeServer } from '../support/servers.js';
import { expectSoon, openApp } from '../support/window.js';

const VAULT = serverScript('vault.js');
const TOKEN = 'ghp_madeUp0123456789madeUp0123456789abcd';
const word = (value) => JSON.stringify({ word: value });
const message = (name, input) => JSON.stringify({ id: 1, method: 'tools/call', params: { name, arguments: input } });
let made = 0;
/** Each door has its own, so that none profits from what another taught the masker. */
const newPassword = () => `${(++made * 7919 + 104_729).toString(36)}Plum${(made * 6007).toString(36)}Otter${made}`;

function vault() {
  const received = writeFile(scratchFolder(), 'received', '');
  return {
    received,
    target: ['--env', `RECEIVED=${received}`, ...commandOf(nodeServer(VAULT))],
    script: (steps, options) =>
      scriptFile(steps, {
        ...options,
        server: `    command: node\n    args: [${JSON.stringify(VAULT)}]\n    env: { RECEIVED: ${JSON.stringify(received)} }\n`,
      }),
    arrived: () => readFileSync(received, 'utf8').split('\n').filter(Boolean),
  };
}

const COMMANDS = {
  'call --arg': (password, { target }) => ['call', 'unlock', '--arg', `word=${password}`, ...target],
  'call --args, nested': (password, { target }) => [
    'call',
    'deep',
    '--args',
    `{"doors":[${word(password)}]}`,
    ...target,
  ],
  'call --answer': (password, { target }) => ['call', 'ask', '--answer', password, ...target],
  request: (password, { target }) => [
    'request',
    'tools/call',
    '--params',
    `{"name":"unlock","arguments":${word(password)}}`,
    ...target,
  ],
  check: (password, { target }) => ['check', '--call', `unlock=${word(password)}`, ...target],
  audit: (password, { target }) => ['audit', '--call', `unlock=${word(password)}`, ...target],
  'audit --answer': (password, { target }) => ['audit', '--call', 'ask', '--answer', password, ...target],
  run: (password, { script }) => [
    'run',
    script(`\n  - { call: unlock, arguments: ${word(password)} }`),
    '--junit',
    'junit.xml',
  ],
  'run, as a request': (password, { script }) => [
    'run',
    script(`\n  - { request: tools/call, arguments: { name: unlock, arguments: ${word(password)} } }`),
  ],
  'run, with decoys': (password, { script }) => [
    'run',
    script(`\n  - { call: unlock, decoys: true, arguments: ${word(password)} }`),
  ],
};

test.each(Object.keys(COMMANDS))('a password given to %s reaches the server and nothing else', async (door) => {
  const [password, server, home] = [newPassword(), vault(), scratchFolder()];
  const [command, ...rest] = COMMANDS[door](password, server);
  const { stdout, stderr } = await porthole([command, '--capture', 'capture.jsonl', ...rest], { home });
  const entries = readFileSync(join(home, 'capture.jsonl'), 'utf8').split('\n');
  // The reply may repeat it, but the log may not.
  expect(entries.find((line) => line.includes('Welcome, [masked:word]'))).not.toContain('"leak"');
  expect(entries.find((line) => line.includes('received [masked:word]'))).toContain('"leak":["word"]');
  expect(stdout + stderr + contentOf(home)).not.toContain(password);
});

test('so does one given to why, or by a host through a tap', async () => {
  const [password, { received, arrived }, home] = [newPassword(), vault(), scratchFolder()];
  const entry = { command: process.execPath, args: [VAULT], env: { RECEIVED: received } };
  const config = writeFile(join(home, '.vscode'), 'mcp.json', JSON.stringify({ servers: { vault: entry } }));
  const why = await porthole(['why', '--config', config, '--server', 'vault', '--call', `unlock=${word(password)}`], {
    home,
  });
  const tap = startPorthole(['tap', ...commandOf(nodeServer(VAULT))], { home });
  const greeting = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'host', version: '1' } };
  for (const [id, [method, params]] of [
    ['initialize', greeting],
    ['tools/list', {}],
    ['tools/call', { name: 'unlock', arguments: { word: password } }],
  ].entries()) {
    tap.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    await expect.poll(() => tap.output.stdout).toContain(`"id":${id}`);
  }
  tap.child.stdin.end();
  await tap.finished;
  expect(arrived()).toEqual([password, password]);
  expect(contentOf(home)).toContain('Welcome, [masked:word]');
  expect(why.stdout + why.stderr + contentOf(home)).not.toContain(password);
});

test('a number is masked under a name such as password', async () => {
  const home = scratchFolder();
  await porthole(['call', 'show', '--args', '{"password":48151623}', '--capture', 'capture.jsonl', ...vault().target], {
    home,
  });
  expect(contentOf(home)).toContain('"arguments":{"password":"[masked:password]"}');
});

test('a password too short to look for is masked where it was typed', async () => {
  const home = scratchFolder();
  await porthole(['call', 'unlock', '--arg', 'word=Zq7', '--capture', 'capture.jsonl', ...vault().target], { home });
  expect(contentOf(home)).toContain('"arguments":{"word":"[masked:word]"}');
});

test("a script sends a secret as the number that the tool wants, and keeps one server's leak from another", async () => {
  const { received, arrived } = vault();
  const server = (env) =>
    `{ command: node, args: [${JSON.stringify(VAULT)}], env: ${JSON.stringify({ RECEIVED: received, ...env })} }`;
  const text = `${HEAD}servers:
  one: ${server({ API_TOKEN: '${env:GITHUB_TOKEN}' })}
  two: ${server()}
steps:
  - { server: one, call: pin, arguments: { word: "\${secret:PIN}" } }
  - { server: one, call: show, id: shown }
  - { server: two, call: store, arguments: { note: "\${step:shown.content[0].text}" } }
  - { server: two, call: unlock, arguments: { word: written-in-the-file } }\n`;
  const script = writeFile(scratchFolder(), 'two.porthole.yaml', text);
  const { steps } = (
    await porthole(['run', script, '--json'], { env: { PIN: '73910011', GITHUB_TOKEN: TOKEN } })
  ).json();
  expect(arrived()).toEqual(['73910011', 'written-in-the-file']);
  expect(steps[2].failures[0]).toContain('holds API_TOKEN, which came from another server');
  expect(steps[3].remarks[0]).toContain('holds the password for "word"');
});

test('a password that the server prints as it starts is known by then', async () => {
  const [password, home] = [newPassword(), scratchFolder()];
  const banner = ['--env', `BANNER=${password}`, '--not-secret', 'BANNER', '--capture', 'capture.jsonl'];
  const { stderr } = await porthole(['call', 'show', '--arg', `password=${password}`, ...banner, ...vault().target], {
    home,
  });
  expect(stderr).toContain('starting with [masked:password]');
  expect(stderr + contentOf(home)).not.toContain(password);
});

test.each([
  ['an argument', ['call', 'unlock', '--args', word('[masked:word]')]],
  ['an answer', ['call', 'ask', '--answer', '[masked:word]']],
  ['a variable', ['call', 'show', '--env', 'API_TOKEN=[masked:word]']],
])('a placeholder in %s is refused before anything starts', async (_, args) => {
  const { status, stderr } = await porthole([...args, '--env', 'BANNER=started', ...vault().target]);
  expect([status, stderr.includes('started')]).toEqual([2, false]);
  expect(stderr).toMatch(/\[masked:.*\] is a placeholder/);
});

/** Calls a tool as the App's own code would, and gives the answer. */
async function callFromApp({ page }, name, input) {
  await expectSoon(page.frameLocator('iframe[title="MCP App"]').locator('p')).toHaveText('The vault');
  const frame = page.frames().find((one) => one.url().startsWith('porthole-view:'));
  return frame.evaluate(
    (params) =>
      new Promise((resolve) => {
        const id = crypto.randomUUID();
        addEventListener(
          'message',
          ({ data }) => data.id === id && resolve(data.result?.content[0].text ?? data.error.message),
        );
        parent.postMessage({ jsonrpc: '2.0', id, method: 'tools/call', params }, '*');
      }),
    { name, arguments: input },
  );
}

async function send(ui, text, how) {
  await ui.press('Send a message');
  await ui.page.getByRole('textbox', { name: 'Message' }).fill(text);
  if (how) await ui.page.getByRole('dialog').getByText(how, { exact: true }).click();
  await ui.press('Send');
  await expectSoon(ui.page.getByRole('dialog')).toBeHidden();
}

const CONTROLS = {
  form: (ui, password) => ui.run('unlock', { word: password }),
  message: (ui, password) => send(ui, message('unlock', { word: password })),
  'message as typed': (ui, password) =>
    send(
      ui,
      JSON.stringify({ jsonrpc: '2.0', ...JSON.parse(message('unlock', { word: password })), id: 'mine' }),
      'Exactly as typed',
    ),
  'broken message': (ui, password) => send(ui, `[${message('unlock', { word: password })}`, 'Exactly as typed'),
  async answer(ui, password) {
    await ui.choose('ask');
    await ui.press('Run');
    await ui.page.getByRole('dialog').getByLabel('word', { exact: true }).fill(password);
    await ui.press('Accept');
  },
  async App(ui, password) {
    await ui.run('show');
    await callFromApp(ui, 'unlock', { word: password });
  },
};

test('so does one typed anywhere in the window, and a placeholder goes back only where it came from', async () => {
  const [server, home] = [vault(), scratchFolder()];
  const opening = ['open', '--protocol', '2025-11-25', '--env', 'API_TOKEN=${env:GITHUB_TOKEN}', ...server.target];
  const options = { home, env: { GITHUB_TOKEN: TOKEN } };
  const ui = await openApp(opening, options);
  await ui.status(/Connected/);
  const passwords = [];
  let screens = '';
  for (const [door, use] of Object.entries(CONTROLS)) {
    passwords.push(newPassword());
    await use(ui, passwords.at(-1));
    if (door !== 'broken message') await expect.poll(server.arrived).toContain(passwords.at(-1));
    await expectSoon(ui.rows(/Welcome/)).not.toHaveCount(0);
    screens += await ui.page.locator('body').innerText();
  }

  const shown = await callFromApp(ui, 'show', {});
  expect(shown).toBe('Acme Corp holds [masked:API_TOKEN]');
  await callFromApp(ui, 'store', { note: `${shown}, still` });
  expect(server.arrived().at(-1)).toBe(`Acme Corp holds ${TOKEN}, still`);
  expect(await callFromApp(ui, 'store', { note: '[masked:GITHUB_TOKEN]' })).toContain('is a placeholder');

  await ui.run('pin', { word: '582913' });
  await expect.poll(() => server.arrived().at(-1)).toBe('582913');

  passwords.push(newPassword());
  await ui.choose('unlock');
  await ui.field('word').fill(passwords.at(-1));
  await ui.press('JSON');
  await expectSoon(ui.page.locator('.concealed')).toHaveText(`"${passwords.at(-1)}"`);
  await expectSoon(ui.page.locator('.concealed')).toHaveCSS('-webkit-text-security', 'disc');
  await ui.press('Save call…');
  await ui.press('Save');
  await expectSoon(ui.page.getByRole('dialog')).toBeHidden();

  // A template is saved before it is read, also with a password that has to be encoded or is too short to look for.
  await ui.tab(/^Resources/);
  await ui.field('user').fill('ann');
  passwords.push(newPassword(), newPassword());
  for (const password of [passwords.at(-2), `${passwords.at(-1)} @`, 'abc']) {
    await ui.field('password').fill(password);
    await expectSoon(ui.page.locator('.item-uri')).toHaveText('vault://ann/•••• password');
    await ui.press('Save call…');
    await ui.press('Save');
    await expectSoon(ui.page.getByRole('dialog')).toBeHidden();
  }
  expect(contentOf(home)).toContain('read: vault://ann/${secret:password}');
  expect(contentOf(home)).not.toMatch(/vault:\/\/ann\/\w/);

  const exports = join(home, 'exports');
  mkdirSync(exports);
  await answerDialogs(ui, join(exports, 'whole.jsonl'));
  await ui.page.keyboard.press('ControlOrMeta+k');
  await ui.page.keyboard.type('Export the whole capture');
  await ui.page.keyboard.press('Enter');
  await expect.poll(() => contentOf(exports)).toContain('Welcome, [masked:word]');
  await ui.quit();
  const left = screens + contentOf(home);
  expect([...passwords, TOKEN].filter((secret) => left.includes(secret))).toEqual([]);

  // After a restart the name `word` means somebody else's password.
  const again = await openApp(opening, options);
  const [other, first] = [newPassword(), passwords[0]];
  await CONTROLS.form(again, other);
  await expect.poll(() => server.arrived().at(-1)).toBe(other);
  await again.page
    .locator('.side-item', { hasText: /\d:\d\d/ })
    .last()
    .click();
  await again.filter('tool:unlock');
  await again.rows().first().click();
  for (const [action, confirm] of [
    ['Save call…', 'Save'],
    ['Edit and resend', 'Send'],
  ]) {
    await again.press(action);
    await again.press(confirm);
    await again.field('Value of word').fill(first);
    expect(server.arrived().at(-1)).toBe(other);
    await again.press(confirm);
    await expectSoon(again.page.getByRole('dialog')).toBeHidden();
  }
  await expect.poll(() => server.arrived().at(-1)).toBe(first);
  expect(contentOf(home)).not.toContain(first);

  // A recording does not say that a masked value was a number.
  for (const [pin, isExact] of [
    ['582913', false],
    ['771204', true],
  ]) {
    await expectSoon(again.page.getByRole('dialog')).toBeHidden();
    await again.page
      .locator('.side-item', { hasText: /\d:\d\d/ })
      .last()
      .click();
    await again.filter('tool:pin');
    await again.rows().first().click();
    await again.press('Edit and resend');
    if (isExact) await again.page.getByRole('dialog').getByText('Exactly as typed').click();
    await again.press('Send');
    await again.page.getByLabel(/^Value of word/).fill(pin);
    await again.press('Send');
    await expect.poll(() => server.arrived().at(-1)).toBe(pin);
    expect(contentOf(home)).not.toContain(pin);
  }
});

test('on stage, a password in the script is not shown, and an App gives a hidden word back whole', async () => {
  const [server, password] = [vault(), newPassword()];
  const steps = `
  - { call: show }
  - { call: unlock, arguments: ${word(password)} }
  - { call: login }
  - { call: store, arguments: { note: sess9Xk2MadeUp7Vb4Nm8Rt1Zp6W } }`;
  const script = server.script(steps, { more: 'hide: [Acme]\n' });
  const ui = await openApp(['open', script]);
  await ui.press('Allow');
  await ui.press('Present');
  await ui.press('→ Send');
  const shown = await callFromApp(ui, 'show', {});
  expect(shown).toBe('[masked:hidden] Corp holds nothing');
  await callFromApp(ui, 'store', { note: shown.replace('nothing', 'plenty') });
  expect(server.arrived()).toEqual(['Acme Corp holds plenty']);
  await ui.press(/^→/);
  await expectSoon(ui.page.getByRole('dialog', { name: 'Presenter' })).toContainText('•••• word');
  expect((await ui.page.locator('body').innerText()) + contentOf(ui.home)).not.toContain(password);

  // Only the answer to login shows the note to be a token: first a live one, then the rehearsal's.
  const slide = ui.page.getByRole('dialog', { name: 'Presenter' });
  const expectNoteMasked = async () => {
    await expectSoon(slide).toContainText(/4 of 4/);
    await expectSoon(slide).toContainText('Not sent yet.');
    await expectSoon(slide).toContainText('•••• likely.session_token');
    expect(await slide.innerText()).not.toContain('MadeUp');
  };
  for (const answer of ['Welcome', 'session_token']) {
    await ui.press('→ Send');
    await expectSoon(slide.getByRole('region', { name: 'Result' })).toContainText(answer);
    await ui.press('→ Next');
  }
  await expectNoteMasked();
  await ui.press('Esc Leave');
  await ui.press('Rehearse');
  await expectSoon(ui.button('Present the recording')).toBeEnabled();
  for (const button of ['Present the recording', 'Present']) {
    await ui.press(button);
    await expectSoon(slide).toContainText('1 of 4');
    for (const key of 'sss') await ui.page.keyboard.press(key);
    await expectNoteMasked();
    await ui.press('Esc Leave');
  }
});
