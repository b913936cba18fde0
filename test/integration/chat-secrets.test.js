// Secrets that first turn up in a conversation or a script, and the servers that may have them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toolCall } from '../../electron/connections/call.ts';
import { ScriptRecords } from '../../electron/scripts/script-records.ts';
import { ScriptService } from '../../electron/scripts/script-service.ts';
import { scriptOf } from '../../renderer/chat/saving.ts';
import { Chat } from '../../electron/workspace/chat.ts';
import { porthole, startPorthole } from '../support/cli.js';
import { startModel } from '../support/model.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';
import { HEAD } from '../support/scripts.js';
import { commandOf, scripted } from '../support/servers.js';
import { openWorkspace } from '../support/workspace.js';

const PHRASE = 'Plum-otter-4471x';
const OTHER = 'Fig-heron-9023kq';
const TOKEN = 'q8Zr2LmX4vTn7KpW1yBs';

/** `login` gives a token. Its other tools echo, and every call is written to the file in RECEIVED. */
const bank = () =>
  scripted(({ reply, text }) => {
    const phrase = { type: 'string', format: 'password' };
    const form = { message: 'Sign in', requestedSchema: { type: 'object', properties: { phrase } } };
    const inputSchema = { type: 'object', properties: { phrase } };
    let asking;
    return {
      'tools/list': ({ id }) => reply(id, { tools: ['login', 'echo', 'ask'].map((name) => ({ name, inputSchema })) }),
      'tools/call': ({ id, params }) => {
        const values = Object.values(params.arguments ?? {}).join(' ');
        process.getBuiltinModule('fs').appendFileSync(process.env.RECEIVED, `${values}\n`);
        if (params.name === 'login') return reply(id, text('{"access_token":"q8Zr2LmX4vTn7KpW1yBs"}'));
        if (params.name === 'echo') return reply(id, text(`got ${values}`));
        asking = id;
        console.log(JSON.stringify({ jsonrpc: '2.0', id: 'q', method: 'elicitation/create', params: form }));
      },
      response: ({ result }) => reply(asking, text(`got ${result.content.phrase}`)),
    };
  });

function banks() {
  return ['a', 'b'].map((name) => {
    const received = writeFile(scratchFolder(), 'received', '');
    const [, command, ...args] = commandOf(bank());
    return {
      name,
      received,
      command,
      args,
      inScript: `  ${name}: ${JSON.stringify({ command, args, env: { RECEIVED: received } })}\n`,
      arrived: () => readFileSync(received, 'utf8').split('\n').filter(Boolean),
    };
  });
}

const calling = (...calls) => ({ calls: calls.map(([tool, input]) => [tool, JSON.stringify(input)]) });

async function chatOver(servers, replies) {
  const [model, workspace] = [await startModel(replies), openWorkspace()];
  const ids = [];
  for (const { name, command, args, received } of servers) {
    const environment = { base: 'defaults', files: [], variables: [{ name: 'RECEIVED', value: received }] };
    const settings = { name, transport: 'stdio', additionalHeaders: [], endpoint: '', command, environment };
    const server = await workspace.add({ ...settings, arguments: args });
    await server.connect();
    ids.push(server.profile.id);
  }
  const chat = new Chat(workspace);
  await chat.model.set({ name: 'm', provider: 'chat-completions', url: model.url });
  const say = async (text) => {
    await chat.send(text, ids);
    const approveAll = () => {
      chat.decide(chat.state.items.length - 1, 'once');
      return chat.state.busy;
    };
    await expect.poll(approveAll, { interval: 5 }).toBe(false);
  };
  return { chat, say, model, workspace };
}

test('a password in a message is masked everywhere once the model passes it to a tool', async () => {
  const [a] = banks();
  const { chat, say, workspace } = await chatOver(
    [a],
    [
      { text: `Using ${PHRASE}`, ...calling(['echo', { note: PHRASE }], ['login', { phrase: PHRASE }]) },
      { text: 'In' },
    ],
  );
  await say(`Log in using ${PHRASE}`);
  expect(a.arrived()).toEqual([PHRASE, PHRASE]);
  expect(chat.state.items[0].text).toBe('Log in using [masked:phrase]');
  const sent = [await chat.sentRequest(1), await chat.sentRequest(2)];
  expect(sent.map(({ maskedSince }) => maskedSince)).toEqual([true, false]);
  await workspace.close();
  expect(JSON.stringify([chat.state, sent]) + contentOf(workspace.services.dataFolder)).not.toContain(PHRASE);
});

test('a saved chat refers to its passwords, in the prompt too, and runs again', async () => {
  const [a] = banks();
  const input = (phrase, pin) => calling(['echo', { phrase, pin }]);
  const replies = [input(PHRASE, 582913), { text: 'In' }, input('[masked:phrase]', '[masked:pin]'), { text: 'In' }];
  const { chat, say, workspace } = await chatOver([a], replies);
  await say(`Log in using ${PHRASE} and 582913, not \${env:HOME}`);
  const { editor, library } = new ScriptService(
    workspace,
    new ScriptRecords(
      workspace.services.dataFolder,
      () => {},
      () => {},
    ),
  );
  const { model, steps } = scriptOf(chat.state);
  const [{ serverId, prompt, tool, toolArguments }] = steps;
  const call = { ...toolCall(tool, toolArguments), title: prompt, asking: { prompt, model, answers: [] } };
  const save = async () => library.load(await editor.saveCall(await workspace.server(serverId), call));
  const [{ script, record, text }, second] = [await save(), await save()];
  expect([script.title, second.script.title]).toEqual(['a', 'a 2']);
  expect(script.steps[0].subject).toBe('Log in using ${secret:phrase} and ${secret:pin}, not $${env:HOME}');
  expect(text).not.toMatch(new RegExp(`${PHRASE}|582913`));
  const { status } = await porthole(['run', record.path], { env: { phrase: PHRASE, pin: '582913' } });
  expect([status, a.arrived()]).toEqual([0, [`${PHRASE} 582913`, `${PHRASE} 582913`]]);
});

test('a saved call keeps what the user answered to it, with a reference for a password', async () => {
  const { workspace } = await chatOver(banks().slice(0, 1), []);
  const server = await workspace.server(workspace.state.servers[0].profile.id);
  await server.catalog.toolsListed;
  const called = server.callTool('one', 'ask', '{"note": "a"}');
  await expect.poll(() => server.questions.ids, { interval: 5 }).toHaveLength(1);
  server.questions.find(server.questions.ids[0]).resolve(`{"action":"accept","content":{"phrase":"${PHRASE}"}}`);
  await called;
  const ignore = () => {};
  const records = new ScriptRecords(workspace.services.dataFolder, ignore, ignore);
  const { editor, library } = new ScriptService(workspace, records);
  const answersSaved = async (json) =>
    library.load(await editor.saveCall(server, { ...toolCall('ask', json), title: '' })).script.steps[0].answers;
  expect(await answersSaved('{"note":"a"}')).toEqual(['{"phrase":"${secret:phrase}"}']);
  expect(await answersSaved('{"note":"b"}')).toEqual([]);
});

test('a model can give a token or a password back to the server that had it, and to no other', async () => {
  const [a, b] = banks();
  const [token, first, second] = ['likely.access_token', 'phrase', 'phrase.2'].map((name) => `[masked:${name}]`);
  const { chat, say, model } = await chatOver(
    [a, b],
    [
      calling(['a__login', { phrase: PHRASE }]),
      calling(['b__echo', { phrase: OTHER }], ['a__echo', { token }]),
      calling(['b__echo', { note: token }], ['b__echo', { note: first }], ['a__echo', { note: second }]),
      calling(['a__echo', { note: `${token} ${first}` }], ['b__echo', { note: second }]),
      { text: 'Done' },
    ],
  );
  await say('Go');
  expect([a.arrived(), b.arrived()]).toEqual([
    [PHRASE, TOKEN, `${TOKEN} ${PHRASE}`],
    [OTHER, OTHER],
  ]);
  const refusals = chat.state.items.flatMap(({ problem }) => problem?.message ?? []);
  expect(refusals).toEqual(Array(3).fill(expect.stringContaining('It came from another server.')));
  expect(model.requests.at(-1).body.messages.at(-2).content).toBe(`got ${token} ${first}`);
  expect(model.requests.map(({ raw }) => raw).join()).not.toMatch(new RegExp(`${TOKEN}|${PHRASE}|${OTHER}`));
});

test('ask prints no password that it learns from a call', async () => {
  const [{ received, arrived }] = banks();
  const { url } = await startModel([calling(['echo', { phrase: PHRASE }]), { text: 'In' }]);
  const flags = ['--model', 'm', '--model-url', url, '--yes', '--show-sent', '--json', '--env', `RECEIVED=${received}`];
  const capture = join(scratchFolder(), 'ask.jsonl');
  flags.push('--capture', capture);
  const { stdout, stderr } = await porthole(['ask', `Use ${PHRASE}`, ...flags, ...commandOf(bank())]);
  expect(arrived()).toEqual([PHRASE]);
  expect(stderr).toContain('[done] echo {"phrase":"[masked:phrase]"}');
  expect(stderr).toContain('the model got it in clear');
  expect(stdout + stderr + readFileSync(capture, 'utf8')).not.toContain(PHRASE);
});

/** Starts `run` on a script with one `ask` step, whose title is its prompt. */
function runAsking(url, step) {
  const [[a], folder] = [banks(), scratchFolder()];
  const text = `${HEAD}model: {name: m, url: "${url}"}\nservers:\n${a.inScript}steps:\n  - ${JSON.stringify(step)}\n`;
  const script = writeFile(scratchFolder(), 'ask.porthole.yaml', text);
  const [capture, page] = [join(folder, 'run.jsonl'), join(folder, 'run.html')];
  return { ...startPorthole(['run', script, '--capture', capture, '--html', page]), capture, folder };
}

const QUOTED = 'Plum"otter-4471x';
const loggingIn = (phrase = PHRASE) => calling(['login', { phrase }]);

test.each([
  ['its call', PHRASE, [loggingIn(), { text: 'In' }], {}],
  ['its call, with a quote in it', QUOTED, [loggingIn(QUOTED), { text: 'In' }], {}],
  ['a later try', PHRASE, [{ text: `${'x '.repeat(90)}${PHRASE}?` }, loggingIn()], { tries: 2 }],
  ['the reply to the result', PHRASE, [calling(['echo', {}]), loggingIn()], { tool: 'echo' }],
])(
  "a step's capture and page hold no password from its prompt that %s gives away",
  async (_, phrase, replies, more) => {
    const { url } = await startModel(replies);
    const { finished, capture, folder } = runAsking(url, { ask: `Log in with ${phrase} now`, tool: 'login', ...more });
    const { stdout } = await finished;
    expect(stdout + contentOf(folder)).not.toMatch(/Plum|4471/);
    const { stdout: rows, stderr } = await porthole(['log', capture]);
    expect(rows).toMatch(
      /step +1\. Log in with \[masked:phrase\] now.*model asked.*model replied.*step (pass|fail)ed/s,
    );
    expect(stderr).toBe('');
  },
);

test('what the model was asked is recorded when the run is interrupted', async () => {
  const { url, requests } = await startModel([{ text: 'Let me', hangs: true }]);
  const { child, finished, capture } = runAsking(url, { ask: 'Log in', tool: 'login' });
  await expect.poll(() => requests, { interval: 5, timeout: 20_000 }).toHaveLength(1);
  child.kill('SIGINT');
  expect((await finished).status).toBe(130);
  expect(readFileSync(capture, 'utf8')).toContain('"title":"model asked"');
});

test("a script keeps one server's password from another, and lets a model use a token only where it came from", async () => {
  const [a, b] = banks();
  const token = { session: '[masked:likely.access_token]' };
  const { url } = await startModel([calling(['a__echo', token]), { text: 'Done' }, calling(['b__echo', token])]);
  const from = (id) => `"\${step:${id}.content[0].text}"`;
  const text = `${HEAD}model: {name: m, url: "${url}"}\nservers:\n${a.inScript}${b.inScript}steps:
  - { server: a, id: variable, call: echo, arguments: { password: "\${env:MYWORD}" } }
  - { server: a, id: literal, call: echo, arguments: { phrase: ${OTHER} } }
  - { server: a, id: answer, call: ask, answers: [Kiwi-stoat-5512] }
  - { server: a, id: login, call: login }
  - { server: b, call: echo, arguments: { note: ${from('variable')} } }
  - { server: b, call: echo, arguments: { note: ${from('literal')} } }
  - { server: b, call: echo, arguments: { note: ${from('answer')} } }
  - { server: a, tool: echo, ask: ${from('login')} }
  - { server: b, tool: echo, ask: ${from('login')} }
  - { server: a, id: made, call: echo, arguments: { note: Made-by-a-77120 } }
  - { server: b, call: echo, arguments: { password: ${from('made')} } }
  - { server: b, call: echo, arguments: { password: ${from('made')} } }\n`;
  const script = writeFile(scratchFolder(), 'two.porthole.yaml', text);
  const { steps } = (await porthole(['run', script, '--json'], { env: { MYWORD: PHRASE } })).json();
  const failed = steps.flatMap(({ failures }, index) => failures.map((failure) => [index, failure]));
  expect(failed).toEqual([4, 5, 6, 8].map((index) => [index, expect.stringContaining('came from another server')]));
  expect(a.arrived()).toContain(TOKEN);
  expect(b.arrived()).toEqual(['got Made-by-a-77120', 'got Made-by-a-77120']);
});

test('drafts, pasted text and copies keep the secrets of two servers apart', async () => {
  const shop = scripted(({ reply, text }) => {
    const content = { type: 'text', text: `DB_PASSWORD=madeUp12345\nuse ${process.env.SHOP_KEY}` };
    const params = { messages: [{ role: 'user', content }], maxTokens: 9 };
    let asking;
    return {
      'tools/list': ({ id }) => reply(id, { tools: [{ name: 'ask', inputSchema: { type: 'object' } }] }),
      'tools/call': ({ id }) => {
        asking = id;
        console.log(JSON.stringify({ jsonrpc: '2.0', id: 'q', method: 'sampling/createMessage', params }));
      },
      response: ({ result }) => reply(asking, text(`${result.content.text === `madeUp12345 ${process.env.SHOP_KEY}`}`)),
    };
  });
  const words = { text: '[masked:likely.DB_PASSWORD] [masked:SHOP_KEY]' };
  const [model, workspace] = [await startModel([words, words]), openWorkspace()];
  const chat = new Chat(workspace);
  await chat.model.set({ name: 'm', provider: 'chat-completions', url: model.url });
  const [, command, ...args] = commandOf(shop);
  let server;
  for (const value of [PHRASE, OTHER]) {
    const environment = { base: 'defaults', files: [], variables: [{ name: 'SHOP_KEY', value }] };
    const settings = { name: `shop ${value[0]}`, transport: 'stdio', additionalHeaders: [], endpoint: '', command };
    server = await workspace.add({ ...settings, environment, arguments: args });
    await server.connect();
    await server.catalog.toolsListed;
    const called = server.sendToolCall({ callId: 'c', name: 'ask', toolArguments: '{}' });
    await expect.poll(() => server.questions.ids, { interval: 5, timeout: 10_000 }).toHaveLength(1);
    const [id] = server.questions.ids;
    server.questions.accept(id, await chat.draft(server.profile.id, id));
    expect(server.resultOf(await called).raw).toContain('"true"');
    expect(model.requests.at(-1).raw).toContain('use [masked:SHOP_KEY]');
  }
  const pasted = '{"name":"ask","arguments":{"text":"key=[masked:SHOP_KEY]"}}';
  expect(() => server.admit(pasted, server.provenanceOf({}))).toThrow('another value on another server');

  server.masker.learn([{ name: 'pin', value: '739104628', role: 'quiet' }]);
  const forCopies = await workspace.currentMasker();
  expect(forCopies.maskContent(`{"n":739104628,"token":"${TOKEN}"}`)).toBe(`{"n":"[masked:pin]","token":"${TOKEN}"}`);
});
