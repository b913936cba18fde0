// Every server feature on SDK 2, in both eras: over stdio, or with --http on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  completable,
  createMcpHandler,
  inputRequired,
  McpServer,
  ResourceTemplate,
} from '@modelcontextprotocol/server';
import { SkillsExtension } from '@modelcontextprotocol/server/ext/skills';
import { InMemoryTaskStore, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==';
const CITIES = { France: ['Lille', 'Lyon', 'Paris'], Peru: ['Cusco', 'Lima'] };
const SKILL_FILES = {
  'knots/SKILL.md': '---\nname: knots\ndescription: Ties knots.\n---\nStart with a bowline.\n',
  'knots/hitches.md': 'A clove hitch slips.\n',
};
const FORM = {
  message: 'Who is travelling?',
  requestedSchema: {
    type: 'object',
    properties: { name: { type: 'string', minLength: 1 }, seats: { type: 'integer', default: 2 } },
    required: ['name'],
  },
};
const SAMPLE = {
  systemPrompt: 'Be brief.',
  messages: [{ role: 'user', content: { type: 'text', text: 'Name a knot.' } }],
  maxTokens: 20,
};
const REQUESTS = {
  form: () => inputRequired.elicit(FORM),
  page: () => inputRequired.elicitUrl({ message: 'Pay the fare.', url: 'https://pay.example.test/fare?id=7' }),
  sample: () => inputRequired.createMessage(SAMPLE),
  tooled: () =>
    inputRequired.createMessage({ ...SAMPLE, tools: [{ name: 'look_up', inputSchema: FORM.requestedSchema }] }),
  roots: () => inputRequired.listRoots(),
};

const text = (content) => ({ content: [{ type: 'text', text: content }] });
const startingWith = (values, typed) => values.filter((value) => value.startsWith(typed));
const store = new InMemoryTaskStore();
const state = { count: 0, grown: false };
const skills = await SkillsExtension.load({
  list: async (folder) =>
    folder === ''
      ? [{ name: 'knots', kind: 'directory' }]
      : Object.keys(SKILL_FILES).map((path) => ({ name: path.split('/')[1], kind: 'file' })),
  read: async (path) => Buffer.from(SKILL_FILES[path]),
});

/** Asks for each word of `steps` in a round of its own, and returns all the answers. */
function addQuestions(server) {
  server.registerTool('ask', { inputSchema: z.object({ steps: z.string() }) }, ({ steps }, { mcpReq }) => {
    const answers = { ...JSON.parse(mcpReq.requestState() ?? '{}'), ...mcpReq.inputResponses };
    const next = steps.split(' ').find((step) => !answers[step]);
    if (!next) return text(`Answers: ${JSON.stringify(answers)}`);
    return inputRequired({ inputRequests: { [next]: REQUESTS[next]() }, requestState: JSON.stringify(answers) });
  });
}

function addTasks(server, tasks) {
  const inputSchema = z.object({ how: z.enum(['finish', 'ask', 'fail', 'linger']) });
  server.registerTool('voyage', { inputSchema }, async ({ how }, context) => {
    const task = await tasks.create(context, { pollIntervalMs: 50 });
    const handle = store.handle(task.taskId);
    const work = async () => {
      await handle.status('under way');
      if (how === 'fail') return handle.fail({ code: -32603, message: 'ran aground' });
      const answers = how === 'ask' ? await handle.requireInput({ form: REQUESTS.form() }) : {};
      return how === 'linger' || handle.complete(text(`Arrived ${answers.form?.content.name ?? 'alone'}`));
    };
    work().catch(() => {});
    return task;
  });
}

function addResources(server) {
  const cacheHint = { ttlMs: 300_000, cacheScope: 'private' };
  server.registerResource('Counter', 'ship://counter', { mimeType: 'text/plain', cacheHint }, ({ href }) => ({
    contents: [{ uri: href, text: `Count ${state.count}` }],
  }));
  server.registerResource('Flag', 'ship://flag', { mimeType: 'image/png' }, ({ href }) => ({
    contents: [{ uri: href, mimeType: 'image/png', blob: PIXEL }],
  }));
  const complete = { city: (typed) => startingWith(CITIES.France, typed) };
  server.registerResource('Port', new ResourceTemplate('ship://ports/{city}', { complete }), {}, ({ href }) => ({
    contents: [{ uri: href, text: `Welcome to ${href}` }],
  }));
  const argsSchema = z.object({
    country: completable(z.string(), (typed) => startingWith(Object.keys(CITIES), typed)),
    city: completable(z.string(), (typed, context) => startingWith(CITIES[context?.arguments?.country] ?? [], typed)),
  });
  server.registerPrompt('trip', { description: 'Plans a trip.', argsSchema }, ({ country, city }) => ({
    messages: [{ role: 'user', content: { type: 'text', text: `Plan a trip to ${city}, ${country}.` } }],
  }));
}

/** Over HTTP each request has a server of its own, so changes go out through `notify`. */
function create(notify) {
  const tasks = new TasksExtension(store);
  const server = new McpServer(
    { name: 'featureful', version: '2.0.0' },
    {
      instructions: 'Mind the tide.',
      capabilities: { logging: {}, resources: { subscribe: true } },
      cacheHints: { 'tools/list': { ttlMs: 60_000, cacheScope: 'public' } },
      extensions: [tasks, skills],
    },
  );
  addQuestions(server);
  addTasks(server, tasks);
  addResources(server);
  const icons = [{ src: `data:image/png;base64,${PIXEL}` }];
  server.registerTool('bump', { icons }, async () => {
    state.count++;
    if (notify) notify.resourceUpdated('ship://counter');
    else await server.server.sendResourceUpdated({ uri: 'ship://counter' });
    return text('Bumped');
  });
  const region = z.string().meta({ 'x-mcp-header': 'Region' });
  server.registerTool('route', { inputSchema: z.object({ region }) }, (_, { http }) =>
    text(`Routed to ${http?.req?.headers.get('mcp-param-region')}`),
  );
  server.registerTool('log', {}, async ({ mcpReq }) => {
    for (const level of ['debug', 'error']) await mcpReq.log(level, `a line at ${level}`);
    return text('Logged');
  });
  const grow = () => {
    growing.update({ description: 'Has grown.' });
    server.registerTool('sprout', {}, () => text('New'));
    server.registerPrompt('seedling', {}, () => ({ messages: [] }));
  };
  const growing = server.registerTool('grow', { description: 'Adds a tool and a prompt.' }, () => {
    state.grown = true;
    if (!notify) grow();
    notify?.toolsChanged();
    notify?.promptsChanged();
    return text('Grown');
  });
  if (state.grown) grow();
  return server;
}

if (process.argv[2] === '--http') {
  const handler = createMcpHandler(() => create(handler.notify));
  const handle = toNodeHandler(handler);
  const listener = createServer((request, response) => void handle(request, response));
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  console.log(`http://127.0.0.1:${listener.address().port}/mcp`);
} else {
  serveStdio(() => create());
  process.stdin.on('end', () => process.exit(0));
}
