import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Icons } from '../../electron/workspace/icons.ts';
import { SavedServer } from '../../electron/workspace/saved-server.ts';
import { RunHistory } from '../../electron/storage/run-history.ts';
import { givenAnswers } from '../../electron/protocol/given-answers.ts';
import { changesBetween } from '../../electron/protocol/list-changes.ts';
import { readSkillFile, skillFiles } from '../../electron/protocol/skills.ts';
import { JsonNode } from '../../shared/json.ts';
import { skippableClock } from '../support/clock.js';
import { connectTo, failureOf } from '../support/engine.js';
import { ERAS, featureful } from '../support/features.js';
import { root } from '../support/paths.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { scripted } from '../support/servers.js';
import { openWorkspace } from '../support/workspace.js';

const SECRET = 'made-up-token-1';
const soon = (read) => expect.poll(read, { timeout: 30_000 });

async function connected(settings) {
  const variables = [{ name: 'API_TOKEN', value: SECRET }];
  const server = await openWorkspace().add({ ...settings, environment: { variables } });
  await server.connect();
  await soon(() => Object.values(server.state.lists).every(({ version }) => version > 0)).toBe(true);
  return server;
}

/** Its tool puts `request` to the client, and returns the answer as it came. */
const asking = (request) =>
  scripted(({ write, reply, text }, data) => {
    let call;
    return {
      'tools/call': ({ id }) => {
        call = id;
        write(`${JSON.stringify({ jsonrpc: '2.0', id: 'q', ...data }).replace('SECRET', process.env.API_TOKEN)}\n`);
      },
      undefined: (_, line) => reply(call, text(line)),
    };
  }, request);

const FORM = {
  method: 'elicitation/create',
  params: { message: 'Which?', requestedSchema: { type: 'object', properties: { n: { type: 'integer' } } } },
};

test('an answer keeps its digits, and the wait for it is no time-out', async () => {
  const skip = skippableClock();
  const { session, call } = await connectTo({ ...asking(FORM), requestTimeout: 60_000 });
  const answer = givenAnswers(['9007199254740993']);
  session.peer.client.answerer = async (...question) => {
    await new Promise(setImmediate);
    skip(150_000);
    return answer(...question);
  };
  expect(await call()).toContain('"content":{"n":9007199254740993}');
});

test.each([
  [FORM, ['sampling'], -32601],
  [{ method: 'elicitation/create', params: { mode: 'url' } }, ['elicitation'], -32602],
  [{ method: 'elicitation/create', params: { mode: 'voice' } }, ['elicitation'], -32602],
  [{ method: 'roots/list' }, [], -32601],
])('%j is refused where %j are advertised', async (request, capabilities, code) => {
  const { call } = await connectTo({ ...asking(request), capabilities });
  expect(JSON.parse(await call()).error.code).toBe(code);
});

test('a question is shown masked, and an untouched default goes back as it came', async () => {
  const properties = { key: { type: 'string', default: 'SECRET' } };
  const server = await connected(asking({ ...FORM, params: { message: '', requestedSchema: { properties } } }));
  const calling = server.connected().session.request('tools/call');
  await soon(() => server.state.questions).toHaveLength(1);
  const [id] = server.state.questions;
  expect(server.questions.show(id).params).toContain('"default":"[masked:API_TOKEN]"');
  server.questions.accept(id, '{"key":"[masked:API_TOKEN]"}');
  expect((await calling).text).toContain(SECRET);
});

test('a password field is masked in the history', async () => {
  const server = await connected(
    scripted(({ reply }) => ({
      'tools/list': ({ id }) =>
        reply(id, { tools: [{ name: 'act', inputSchema: { properties: { word: { format: 'password' } } } }] }),
    })),
  );
  await server.callTool('call', 'act', '{"word":"open sesame"}');
  expect(server.toolbox.pastRuns('act')[0].toolArguments).toBe('{"word":"[masked:word]"}');
});

test('a question goes when its server does', async () => {
  const server = await connected(asking(FORM));
  const calling = server.callTool('call', 'act', '{}');
  await soon(() => server.state.questions).toHaveLength(1);
  await server.connection.disconnect();
  expect([(await calling).problem.code, server.state.questions]).toEqual(['closed', []]);
});

test('a server that asks for input for ever is given up', async () => {
  const endless = scripted(({ reply }) => ({
    'server/discover': ({ id }) => reply(id, { supportedVersions: ['2026-07-28'], capabilities: {} }),
    'tools/call': ({ id }) => reply(id, { resultType: 'input_required', requestState: 'again' }),
  }));
  expect((await failureOf((await connectTo(endless)).call())).message).toContain('after 100 rounds');
});

test('a listed URI with a secret is read by its masked name, and missing templates are no fault', async () => {
  const server = await connected(
    scripted(({ reply, greeting }) => ({
      initialize: ({ id }) => reply(id, { ...greeting, capabilities: { resources: {} } }),
      'resources/list': ({ id }) => reply(id, { resources: [{ uri: `x://a?k=${process.env.API_TOKEN}`, name: 'a' }] }),
      'resources/read': ({ id, params }) => reply(id, { isError: !params.uri.endsWith(process.env.API_TOKEN) }),
    })),
  );
  const { resources, templates } = server.catalog.lists;
  const [{ key }] = resources.summaries();
  expect([key, templates.problem]).toEqual(['x://a?k=[masked:API_TOKEN]', undefined]);
  expect((await server.readResource(undefined, key)).result.isError).toBe(false);
});

test('a subscription is made again after a restart', async () => {
  const server = await connected({ ...featureful, protocolVersion: ERAS[1] });
  server.catalog.watched.start(server.connected().session, 'ship://counter');
  await server.connect();
  await soon(() => server.state.subscriptions[0].status).toBe('active');
  await server.callTool('call', 'bump', '{}');
  await soon(() => server.state.subscriptions[0].updates).toBe(1);
});

test('a tool that leaves the choice becomes a task only on request, and giving up cancels it', async () => {
  const server = await connected(
    scripted(({ reply, greeting, text }) => {
      const task = { taskId: 't', status: 'working', pollInterval: 50 };
      const tasks = { cancel: {}, requests: { tools: { call: {} } } };
      return {
        initialize: ({ id }) => reply(id, { ...greeting, capabilities: { tools: {}, tasks } }),
        'tools/list': ({ id }) => reply(id, { tools: [{ name: 'act', execution: { taskSupport: 'optional' } }] }),
        'tools/call': ({ id, params }) => reply(id, params.task ? { task } : text('at once')),
        'tasks/get': ({ id }) => reply(id, task),
        'tasks/cancel': ({ id }) => reply(id, Object.assign(task, { status: 'cancelled' })),
      };
    }),
  );
  await server.callTool('plain', 'act', '{}');
  expect(server.tasks.summaries).toEqual([]);
  const calling = server.callTool('task', 'act', '{}', true);
  await soon(() => server.state.calls[0]?.task?.status).toBe('working');
  server.calls.cancel('task');
  expect((await calling).problem.code).toBe('cancelled');
  await soon(() => server.tasks.summaries).toMatchObject([{ taskId: 't', tool: 'act', status: 'cancelled' }]);
});

test("a skill's file counts only if it matches the entry", async () => {
  const text = '---\nname: knots\n---\nA bowline.';
  const uri = 'skill://knots/SKILL.md';
  const file = { uri, size: text.length, digest: `sha256:${createHash('sha256').update(text).digest('hex')}` };
  const skill = { uri, frontmatter: { name: 'knots' }, resources: [file] };
  const { session } = await connectTo(
    scripted(
      ({ reply, greeting }, content) => ({
        initialize: ({ id }) =>
          reply(id, {
            ...greeting,
            capabilities: { extensions: { 'io.modelcontextprotocol/skills': { directoryRead: true } } },
          }),
        'resources/read': ({ id }) => reply(id, { contents: [content] }),
        'resources/directory/read': ({ id, params }) =>
          reply(id, { resources: [{ uri: `${params.uri}/more`, mimeType: 'inode/directory' }] }),
      }),
      { uri, text },
    ),
  );
  const why = async (change, path) => (await failureOf(readSkillFile(session, { ...skill, ...change }, path))).message;
  expect((await readSkillFile(session, skill)).result.contents[0].text).toBe(text);
  expect(await why({ resources: [{ ...file, size: 1 }] })).toContain('the entry says 1');
  expect(await why({ resources: [{ ...file, digest: 'sha256:00' }] })).toContain('its digest');
  expect(await why({ frontmatter: { name: 'other' } })).toContain('differs from the entry in name');
  expect(await why({}, 'unlisted.md')).toContain('not a file of the skill');
  expect(await why({ resources: 'dynamic' }, '../other/SKILL.md')).toContain('not a file of the skill');
  expect(await skillFiles(session, { ...skill, resources: 'dynamic' }, 'docs/m')).toEqual(['docs/more/']);
});

test('a change is found past floating point, and moved members are none', () => {
  const listOf = (json) => new Map([['a', { value: JSON.parse(json), exact: () => JsonNode.of(json) }]]);
  const before = listOf('{"x":{"p":1,"q":2},"id":9007199254740992}');
  expect(changesBetween(before, listOf('{"id":9007199254740992,"x":{"q":2,"p":1}}'))).toEqual([]);
  expect(changesBetween(before, listOf('{"x":{"p":1,"q":2},"id":9007199254740993}'))).toEqual([
    { key: 'a', change: 'changed', members: ['id'] },
  ]);
});

test('an icon on a site is fetched only when asked for, and only if it is an image there', async () => {
  const seen = [];
  const site = createServer(({ url }, response) => {
    seen.push(url);
    if (url === '/moved') response.writeHead(302, { location: '/icon' }).end();
    else response.writeHead(200, { 'content-type': url === '/page' ? 'text/html' : 'image/png' }).end('abc');
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => site.close().closeAllConnections());
  const host = `127.0.0.1:${site.address().port}`;
  const items = ['icon', 'page', 'moved'].map((path) => ({ icons: [{ src: `http://${host}/${path}` }] }));
  const icons = new Icons();
  const all = () => Promise.all(items.map((item) => icons.of(item, 'light')));
  expect([await all(), seen, icons.unaskedSites(items)]).toEqual([[undefined, undefined, undefined], [], [host]]);
  icons.allow([host]);
  expect([await all(), seen.length]).toEqual([['data:image/png;base64,YWJj', undefined, undefined], 3]);
  const themed = { icons: ['light', 'dark'].map((theme) => ({ theme, src: `data:image/png;base64,${theme}` })) };
  expect(await icons.of(themed, 'dark')).toBe('data:image/png;base64,dark');
});

test('runs of format 1 open, also when their capture is gone', async () => {
  const workspace = openWorkspace();
  cpSync(join(root, 'test/fixtures/format-1/runs'), join(workspace.services.dataFolder, 'runs'), { recursive: true });
  const server = new SavedServer({ id: 'sample' }, workspace.parent, workspace.services);
  expect(server.toolbox.pastRuns('echo')).toMatchObject([
    { verdict: 'failed', toolArguments: '{"id":9007199254740993}' },
    { verdict: 'done', took: 2.5 },
  ]);
  expect((await server.pastOutcome('first')).problem.message).toBe('The result of this run is no longer kept.');
});

test('the history is bounded, and a damaged one is set aside', () => {
  const [folder, troubles] = [scratchFolder(), []];
  writeFile(folder, 'runs/a.json', '{"format":1,"runs":[');
  const open = () => new RunHistory(folder, 'a', (message) => troubles.push(message));
  const history = open();
  const add = (tool, toolArguments) =>
    history.add({ tool, callId: randomUUID(), startedAt: 0, took: 0, toolArguments });
  add('rare', JSON.stringify({ text: 'x'.repeat(20_000) }));
  for (let n = 0; n < 30; n++) add('often', `{"n":${n}}`);
  history.flush();
  const { runs } = open();
  expect([runs.length, runs[0].toolArguments, runs[20]]).toEqual([
    21,
    '{"n":29}',
    expect.not.objectContaining({ toolArguments: expect.any(String) }),
  ]);
  expect([troubles.at(-1), readdirSync(join(folder, 'runs')).length]).toEqual([
    expect.stringContaining('set aside'),
    2,
  ]);
});

test('a typed secret is not sent for completion, and is masked in a URI', async () => {
  const server = await connected(
    scripted(({ reply }) => ({
      'completion/complete': ({ id, params }) =>
        reply(id, { completion: { values: [JSON.stringify(params.context)] } }),
    })),
  );
  const typed = Object.entries({ api_key: 'ab', city: 'L', country: 'Peru' });
  const complete = (argument) =>
    server.catalog.complete(server.connected().session, { kind: 'prompts', key: 'a' }, argument, new Map(typed));
  expect((await complete('api_key')).values).toEqual([]);
  expect((await complete('city')).values).toEqual(['{"arguments":{"country":"Peru"}}']);
  await server.readResource(undefined, 'db://kit:made-up-password@harbour/boats');
  const { path } = server.connected().capture.writer;
  await server.dispose();
  expect(readFileSync(path, 'utf8')).toContain('db://kit:[masked:uri]@harbour');
});
