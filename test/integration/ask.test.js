import { describe, expect, test } from 'vitest';
import { currentMachine } from '../../electron/environment/machine.ts';
import { Conversation } from '../../electron/models/conversation.ts';
import { endpointOf, namedModel } from '../../electron/models/endpoint.ts';
import { askModel } from '../../electron/models/model.ts';
import { offerTools } from '../../electron/models/tools.ts';
import { argumentsToSend } from '../../electron/scripts/model-tries.ts';
import { OutboundMasker } from '../../electron/secrets/outbound-masker.ts';
import { JsonNode } from '../../shared/json.ts';
import { porthole } from '../support/cli.js';
import { startModel } from '../support/model.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { HEAD, scriptFile } from '../support/scripts.js';
import { commandOf, scripted } from '../support/servers.js';

const KEY = 'made-up-key-7Hq2Lx90ZpWm';
const TOKEN = 'made-up-token-4Rt8Vb61KsNd';
const BIG = '{"id":12345678901234567890,"price":1.10}';

const server = () =>
  scripted(({ reply, text }) => ({
    'tools/list': ({ id }) => reply(id, { tools: [{ name: 'orders.find', inputSchema: { type: 'object' } }] }),
    'tools/call': ({ id, params }) =>
      reply(
        id,
        text(
          params.arguments.token === process.env.API_TOKEN ? 'the real one' : `found, with ${process.env.API_TOKEN}`,
        ),
      ),
  }));

const ask = ({ url }, ...flags) =>
  porthole(
    [
      'ask',
      'Find it',
      '--model',
      'm',
      '--model-url',
      url,
      ...flags,
      '--env',
      `API_TOKEN=${TOKEN}`,
      ...commandOf(server()),
    ],
    { env: { MODEL_KEY: KEY } },
  );

test('ask makes an allowed call, masks what the model is sent, and prints the answer', async () => {
  const model = await startModel([
    { calls: [['orders_find', BIG]] },
    { calls: ['API_TOKEN', 'MODEL_KEY'].map((name) => ['orders_find', `{"token":"[masked:${name}]"}`]) },
    { text: `Found \u001b[2J ${KEY}` },
  ]);
  const { status, stdout, stderr } = await ask(model, '--yes', '--model-key', '${env:MODEL_KEY}', '--show-sent');
  expect(stderr).toContain(`[done] orders.find ${BIG}`);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^Found .* \[masked:MODEL_KEY\]\n$/);
  expect(stdout).not.toContain('\u001b');
  expect(stderr).toContain('300 tokens in, 30 out');
  const [, { raw, body, headers }] = model.requests;
  expect(stderr).toContain(raw);
  expect(headers.authorization).toBe(`Bearer ${KEY}`);
  expect(body.messages.at(-1).content).toBe('found, with [masked:API_TOKEN]');
  const [resolved, refused] = model.requests[2].body.messages.slice(-2);
  expect(resolved.content).toBe('the real one');
  expect(refused.content).toContain('is a placeholder, and not the value');
});

test('ask makes no call without a terminal or --yes', async () => {
  const model = await startModel([{ calls: [['orders_find', '{}']] }, { text: 'I may not.' }]);
  const { status, json, stderr } = await ask(model, '--json', '--allow-tool', 'orders.fnd');
  expect(stderr).toContain('orders.fnd, which the server does not list');
  expect(json()).toMatchObject({ answer: 'I may not.', calls: [{ tool: 'orders.find', status: 'refused' }] });
  expect(status).toBe(1);
  expect(model.requests[1].raw).not.toContain('found');
});

test.each([
  ['could not be made', [['orders_find', '{"token":"[masked:NONE]"}']], 1],
  ['names no tool', [['orders_lose', '{}']], 1],
  [
    'is put right',
    [
      ['orders_find', '{"broken'],
      ['orders_find', '{}'],
    ],
    0,
  ],
])('the exit status of ask --yes, when a call %s', async (_, calls, expected) => {
  const { status, stderr } = await ask(await startModel([{ calls }, { text: 'Well.' }]), '--yes');
  expect([status, /No call of orders.* succeeded/.test(stderr)]).toEqual([expected, expected === 1]);
});

test("a step's failure names tools and servers as the script does", async () => {
  const { url } = await startModel([{ calls: [['depot__orders_find', '{}']] }]);
  const [, command, ...args] = commandOf(server());
  const run = (depot) => {
    const servers = JSON.stringify({ shop: { command, args }, depot });
    const text = `${HEAD}model: {name: m, url: "${url}"}\nservers: ${servers}\nsteps: [{ask: Find it, tool: orders.find}]`;
    return porthole(['run', writeFile(scratchFolder(), 'two.porthole.yaml', text)]);
  };
  expect((await run({ command, args })).stdout).toContain('Try 1 called orders.find on depot {}');
  expect(await run({ command, args: ['-e', 'process.exit(1)'] })).toMatchObject({
    status: 3,
    stdout: expect.stringContaining('The tools of depot could not be listed for the model.'),
  });
});

test("a provider's usual key is not read for another address, and a typed key is refused", () => {
  const given = { name: 'm', provider: 'anthropic', url: 'http://127.0.0.1:1/v1' };
  expect(namedModel(given).key).toBeUndefined();
  expect(() => namedModel({ ...given, key: KEY })).toThrow('has to be a reference');
});

test.each([
  ['error', 'broke off'],
  ['abort', 'broke off'],
  ['insufficient_system_resource', 'broke off'],
  ['pause_turn', 'broke off'],
  ['model_length', 'cut off'],
  ['eos', undefined],
])('a reply that finishes with %s keeps its call only if it is whole', async (finish, problem) => {
  const { url } = await startModel([{ calls: [['find', '']], finish }]);
  const { calls, unfinished } = await askModel(endpointOf(namedModel({ name: 'm', url }), currentMachine()), {
    messages: [{ role: 'user', text: 'Find it' }],
    tools: [],
    masker: new OutboundMasker([]),
    signal: new AbortController().signal,
  });
  expect(unfinished?.message).toEqual(problem && expect.stringContaining(problem));
  expect(calls).toHaveLength(problem ? 0 : 1);
});

test('a step fails when too few tries hold, and says what the model did instead', async () => {
  const model = await startModel([{ calls: [['echo', '{"text":"hi"}']] }, { calls: [['echo', '{"text":"ho"}']] }]);
  const step = '\n  - ask: Say hi\n    tool: echo\n    arguments: {text: hi}\n    tries: 2';
  const { status, stdout } = await porthole([
    'run',
    scriptFile(step, { more: `model: {name: m, url: "${model.url}"}\n` }),
  ]);
  expect(stdout).toContain('in 1 of 2 tries, but the step needs 2. Try 2 called echo {"text":"ho"}');
  expect(status).toBe(1);
});

test('a step can expect a secret, which the server gets and the model does not', async () => {
  const model = await startModel([{ calls: [['orders_find', '{"token":"[masked:API_TOKEN]"}']] }, { text: 'Done' }]);
  const step = `
  - ask: Find it with \${secret:API_TOKEN}
    tool: orders.find
    arguments: {token: '\${secret:API_TOKEN}'}
    expect: {contains: the real one}`;
  const script = scriptFile(step, { more: `model: {name: m, url: "${model.url}"}\n` });
  const target = ['--env', 'API_TOKEN=${env:API_TOKEN}', ...commandOf(server())];
  const { status, stdout } = await porthole(['run', script, ...target], { env: { API_TOKEN: TOKEN } });
  expect(stdout).toContain('in 1 of 1 try');
  expect(status).toBe(0);
  expect(model.requests[0].body.messages[0].content).toBe('Find it with [masked:API_TOKEN]');
  expect(model.requests.map(({ raw }) => raw).join() + stdout).not.toContain(TOKEN);
});

test.each([
  ['{"b": 1.10, "a":{"y":2,"x":1}}', '{"a":{"x":1},"b":1.1}', '{"b": 1.10, "a":{"y":2,"x":1}}'],
  [
    '{"a":[{"n":1.0,"t":"[masked:T]"}],"b":1e1}',
    `{"b":10,"a":[{"t":"${TOKEN}"}]}`,
    `{"a":[{"n":1.0,"t":"${TOKEN}"}],"b":1e1}`,
  ],
  ['{"a":[1,2]}', '{"a":[1]}', undefined],
  ['{"a":{"y":1}}', '{"a":{"x":1}}', undefined],
  ['{"a":[]}', '{"a":{}}', undefined],
  ['{"a":"1"}', '{"a":1}', undefined],
  ['{"a"', '{}', undefined],
])("a step keeps the model's %s, given %s, but for secrets", (given, expected, sent) => {
  expect(argumentsToSend(given, expected, new OutboundMasker([{ name: 'T', value: TOKEN }]))).toBe(sent);
});

test('a step says that its call was made when the model fails afterwards', async () => {
  const model = await startModel([{ calls: [['echo', '{"text":"hi"}']] }, { status: 429, error: 'slow down' }]);
  const script = scriptFile('\n  - ask: Say hi\n    tool: echo', { more: `model: {name: m, url: "${model.url}"}\n` });
  const { status, stdout } = await porthole(['run', script]);
  expect(stdout).toContain('in 1 of 1 try, and the call was made. The provider is limiting your requests');
  expect(stdout).toContain('slow down');
  expect(status).toBe(1);
});

describe.each(['chat-completions', 'anthropic'])('a conversation in the %s format', (provider) => {
  async function converse(replies, onChange = () => {}) {
    const model = await startModel(replies);
    const made = [];
    const tool = (name) => JsonNode.of(`{"name":"${name}","inputSchema":{"type":"object","maximum":1e400}}`);
    const stop = new AbortController();
    const conversation = new Conversation({
      known: async () => [{ name: 'API_TOKEN', value: TOKEN }],
      learn() {},
      servers: async () => [
        { id: 'a', name: 'Shop A', tools: [tool('find'), tool('x'.repeat(70)), tool('x'.repeat(71))] },
        { id: 'b', name: 'Shop B', tools: [tool('find'), tool('pay.now')] },
      ],
      approve: async () => true,
      call: async (offered, json) => (
        made.push([offered.server.id, offered.name, json]),
        { result: JsonNode.of('{}') }
      ),
      sent: () => 1,
      changed: (item) => onChange(item, stop),
    });
    const key = { name: 'MODEL_KEY', value: KEY };
    const endpoint = { name: 'm', provider, url: model.url, key, machine: { ...currentMachine(), variables: {} } };
    const last = await conversation.send(`Use ${TOKEN}`, endpoint, stop.signal);
    return { ...model, last, made, items: conversation.items };
  }

  test('keeps digits, tells same-named tools apart, and makes no faulty call', async () => {
    const calls = [
      ['Shop_B__find', BIG],
      ['pay_now', `{"to":"${KEY}"}`],
      ['pay_now', '{"broken'],
      ['unknown', '{}'],
    ];
    const { last, made, items, requests } = await converse([{ calls }, { text: 'All done.' }]);
    expect(last).toMatchObject({ text: 'All done.', tokens: { input: 100, output: 10 }, problem: undefined });
    expect(made).toEqual([['b', 'find', BIG]]);
    expect(items.flatMap(({ status }) => status ?? [])).toEqual(['done', 'not made', 'not made', 'not made']);
    const sent = requests[1].raw.replaceAll('\\', '');
    expect(sent).toContain(BIG);
    expect(sent).toContain('"maximum":1e400');
    expect(sent).not.toMatch(new RegExp(`${KEY}|${TOKEN}`));
  });

  test.each([
    [{ refusal: 'No.' }, /refused to answer/],
    [{ status: 429, error: 'Slow down', headers: { 'retry-after': '7' } }, /limiting your requests.*wait 7 s/],
    [{ status: 401, error: `Bad key ${KEY}` }, /refused the key.*\[masked:MODEL_KEY\]/],
    [{ status: 400, error: 'tools.4.input_schema: JSON schema is invalid' }, /tool pay\.now, of Shop B/],
    [{ status: 400, error: "Invalid schema for function 'Shop_A__find'" }, /tool find, of Shop A/],
    [{ status: 307, headers: { location: '/elsewhere' } }, /redirects/],
    [{ text: ' ' }, /without a word/],
    [{ text: 'Half a', breaks: true }, /broke off/],
    [{ calls: [['pay_now', '{}']] }, /after 20 rounds/],
  ])('explains %j', async (reply, words) => {
    expect(JSON.stringify((await converse([reply])).last.problem)).toMatch(words);
  });

  test('streams, and keeps what came before a stop', async () => {
    const { last } = await converse([{ text: 'One two ', hangs: true }], ({ kind, text }, stop) => {
      if (kind === 'reply' && text === 'One two ') stop.abort(new Error('Stopped'));
    });
    expect(last).toMatchObject({ text: 'One two ', done: true, problem: { message: 'Stopped' } });
  });
});

test("a server's name is given to a model whole or not at all, so that it can still be hidden", () => {
  const names = ['Shop A', 'Nestlé', 'Umbrella Corporation Holdings International'];
  const servers = names.map((name) => ({ id: name, name, tools: [JsonNode.of('{"name":"find"}')] }));
  const aliases = offerTools(servers, new OutboundMasker()).map(({ alias }) => alias);
  expect(aliases).toEqual(['Shop_A__find', 'server2__find', 'server3__find']);
});
