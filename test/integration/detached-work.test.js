import { expect, test } from 'vitest';
import { skippableClock } from '../support/clock.js';
import { GREETING, mockHttp, textResult } from '../support/mock-http.js';
import { openWorkspace } from '../support/workspace.js';

const soon = (read) => expect.poll(read, { interval: 5, timeout: 10_000 });

/** A call that has become a task, which is being followed, and whose session is then detached. */
async function detachedTask(options) {
  const task = { taskId: 't1', status: 'working', pollInterval: 50 };
  const tasks = { cancel: {}, requests: { tools: { call: {} } } };
  const server = await mockHttp({
    initialize: ({ reply }) =>
      reply({ ...GREETING, capabilities: { tools: {}, tasks } }, { 'mcp-session-id': 'session-1' }),
    'tools/list': ({ reply }) => reply({ tools: [{ name: 'act', execution: { taskSupport: 'required' } }] }),
    'tools/call': ({ reply }) => reply({ task }),
    'tasks/get': ({ reply }) => reply(task),
    'tasks/cancel': ({ reply }) => reply(Object.assign(task, { status: 'cancelled' })),
    'tasks/result': ({ reply }) => reply(textResult('found')),
  });
  const saved = await openWorkspace().add(server.settings(options));
  await saved.connect();
  await saved.catalog.toolsListed;
  const outcome = saved.callTool('one', 'act', '{}');
  await soon(() => saved.tasks.summaries).toHaveLength(1);
  await saved.connection.detach();
  return { server, saved, task, outcome };
}

test('a task is followed across two detachments, which do not use up its time', async () => {
  const skip = skippableClock();
  const { server, saved, task, outcome } = await detachedTask({ maxRequestDuration: 60_000 });
  await saved.connect('session-1');
  await saved.connection.detach();
  await new Promise(setImmediate);
  skip(60_000);
  task.status = 'completed';
  await saved.connect('session-1');
  expect(await outcome).toMatchObject({ result: { isError: false } });
  expect(saved.tasks.summaries).toMatchObject([{ status: 'completed' }]);
  expect([server.all('tools/call').length, server.all('tasks/cancel').length]).toEqual([1, 0]);
});

test('a task that is cancelled while detached is cancelled on the server after Resume', async () => {
  const { saved, task, outcome } = await detachedTask();
  saved.calls.cancel('one');
  await saved.connect('session-1');
  expect((await outcome).problem.code).toBe('cancelled');
  await soon(() => task.status).toBe('cancelled');
});

test.each([
  ['You forgot the session', 'disconnected', (saved) => saved.connection.forget('session-1')],
  ['Another session was started', 'connected', (saved) => saved.connect()],
])('the wait for a detached task ends with "%s"', async (why, status, giveUp) => {
  const { saved, outcome } = await detachedTask();
  await giveUp(saved);
  expect((await outcome).problem.message).toContain(why);
  expect(saved.state.status).toBe(status);
});

test('a question that was open on Detach is asked again after Resume', async () => {
  const params = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
  const server = await mockHttp({
    'tools/call': (exchange) =>
      exchange.stream().event({ jsonrpc: '2.0', id: 'q', method: 'elicitation/create', params }, 'e1'),
    GET: (exchange) => void exchange.stream(),
  });
  const saved = await openWorkspace().add(server.settings());
  await saved.connect();
  await saved.catalog.toolsListed;
  void saved.callTool('one', 'act', '{}');
  await soon(() => saved.state.questions).toHaveLength(1);
  await saved.connection.detach();
  await soon(() => saved.state.questions).toHaveLength(0);
  await saved.connect('session-1');
  await soon(() => saved.state.questions).toHaveLength(1);
});

test('where the server refuses to replay, a call fails with the cause and notifications start afresh', async () => {
  const server = await mockHttp({
    'tools/call': (exchange) => exchange.stream().event(undefined, 'call-1'),
    GET: ({ headers, status, stream }, n) =>
      headers['last-event-id'] ? status(400, 'Unknown event') : stream().event(undefined, `get-${n}`),
  });
  const saved = await openWorkspace().add(server.settings());
  await saved.connect();
  await saved.catalog.toolsListed;
  const outcome = saved.callTool('one', 'act', '{}');
  await soon(() => saved.connection.streamable.requestPositions).toHaveLength(1);
  await soon(() => saved.connection.streamable.lastEventId).toBe('get-1');
  await saved.connection.detach();
  await saved.connect('session-1');
  expect((await outcome).problem).toMatchObject({
    message: expect.stringContaining('refused to resume'),
    evidence: expect.stringContaining('Unknown event'),
    hint: expect.stringContaining('may have taken effect'),
  });
  await soon(() => saved.connection.streamable.lastEventId).toMatch(/^get-[34]$/);
});
