import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { porthole } from '../support/cli.js';
import { featureful } from '../support/features.js';
import { cliScript } from '../support/paths.js';
import { captureOf } from '../support/recordings.js';
import { scratchFolder } from '../support/scratch.js';
import { scriptFile } from '../support/scripts.js';
import { commandOf } from '../support/servers.js';

const ERAS = ['2025-11-25', '2026-07-28'];
const said = (text) => ({ content: [{ type: 'text', text }] });
const replayOf = (capture) => ['--', process.execPath, cliScript, 'replay', capture, '--instant'];
const taskOf = (taskId, status = 'working') => ({
  taskId,
  status,
  createdAt: 'then',
  lastUpdatedAt: 'then',
  ttl: null,
});

const legacyCapture = () =>
  captureOf([
    ['initialize', {}, { capabilities: { tools: {}, tasks: { cancel: {}, requests: { tools: { call: {} } } } } }],
    [
      'tools/list',
      {},
      {
        tools: Object.entries({ study: 'required', quick: 'optional', left: 'optional' }).map(
          ([name, taskSupport]) => ({
            name,
            inputSchema: { type: 'object' },
            execution: { taskSupport },
          }),
        ),
      },
    ],
    ['tools/call', { name: 'study', task: { ttl: 5 } }, { task: taskOf('t1') }],
    ['tools/call', { name: 'left', task: {} }, { task: taskOf('t2') }],
    ['tasks/get', { taskId: 't1' }, taskOf('t1', 'completed')],
    [
      'tasks/result',
      { taskId: 't1' },
      { ...said('Studied'), _meta: { 'io.modelcontextprotocol/related-task': { taskId: 't1' } } },
    ],
    ['tools/call', { name: 'quick' }, said('Done')],
  ]);

async function modernCapture() {
  const capture = join(scratchFolder(), 'run.jsonl');
  const script = scriptFile(`
  - { id: trip, call: voyage, arguments: { how: finish }, expect: { values: { "content[0].text": Arrived alone } } }
  - { call: voyage, arguments: { how: ask }, answers: [{ name: Kit }], expect: { contains: Arrived Kit } }
  - { call: voyage, arguments: { how: fail }, expect: { error: ran aground } }`);
  expect((await porthole(['run', script, '--capture', capture, ...commandOf(featureful)])).status).toBe(0);
  return { script, capture };
}

async function connected(capture, options) {
  const client = new Client({ name: 'test', version: '1' }, options);
  const [, command, ...args] = replayOf(capture);
  await client.connect(new StdioClientTransport({ command, args, stderr: 'ignore' }));
  onTestFinished(() => client.close());
  return client;
}

test.each(ERAS)('a %s client gets what a 2025-11-25 task came to, asking for one or not', async (era) => {
  const target = ['--protocol', era, ...replayOf(legacyCapture())];
  const call = (...words) => porthole(['call', ...words, ...target]);
  expect(await call('study')).toMatchObject({ status: 0, stdout: 'Studied\n' });
  expect(await call('quick', '--task')).toMatchObject({ status: 0, stdout: 'Done\n' });
  expect((await call('left')).stderr).toContain("The task's result was not recorded");
  expect((await porthole(['task', 'result', 't1', ...target])).stdout).toBe('Studied\n');
});

test('a script with tasks passes against its own capture in either era, and compares equal to a second run', async () => {
  const { script, capture } = await modernCapture();
  for (const era of ERAS) {
    const run = await porthole(['run', script, '--protocol', era, ...replayOf(capture)]);
    expect(run.stdout).toContain('3 passed, 0 failed');
  }
  const again = await modernCapture();
  expect((await porthole(['compare', capture, again.capture])).status).toBe(0);
});

test("the SDK's client of either era takes the answer to a task of either era, as a task and without one", async () => {
  for (const [capture, params, text] of [
    [legacyCapture(), { name: 'study' }, 'Studied'],
    [(await modernCapture()).capture, { name: 'voyage', arguments: { how: 'finish' } }, 'Arrived alone'],
  ]) {
    const legacy = await connected(capture);
    expect(await legacy.callTool(params)).toMatchObject(said(text));
    const ask = (method, sent) => legacy.request({ method, params: sent }, z.looseObject({}));
    const ids = [];
    for (const _ of [1, 2]) {
      const { taskId, status } = (await ask('tools/call', { ...params, task: {} })).task;
      expect(status).toBe('working');
      expect(await ask('tasks/result', { taskId })).toMatchObject({
        ...said(text),
        _meta: { 'io.modelcontextprotocol/related-task': { taskId } },
      });
      ids.push(taskId);
    }
    expect((await ask('tasks/list')).tasks).toMatchObject(ids.map((taskId) => ({ taskId, status: 'completed' })));
    const modern = await connected(capture, {
      versionNegotiation: { mode: { pin: '2026-07-28' } },
    });
    await modern.listTools();
    expect(await modern.callTool(params)).toMatchObject(said(text));
  }
});

test('a script that starts, polls and cancels a task by itself replays, and its ids are no change', async () => {
  const script = scriptFile(`
  - { id: start, request: tools/call, arguments: { name: voyage, arguments: { how: linger } } }
  - { request: tasks/get, arguments: { taskId: "\${step:start.taskId}" }, expect: { values: { status: working } } }
  - { request: tasks/cancel, arguments: { taskId: "\${step:start.taskId}" } }
  - { request: tasks/get, arguments: { taskId: "\${step:start.taskId}" }, expect: { values: { status: cancelled } } }`);
  const captures = ['a', 'b'].map((name) => join(scratchFolder(), `${name}.jsonl`));
  for (const capture of captures) await porthole(['run', script, '--capture', capture, ...commandOf(featureful)]);
  expect((await porthole(['run', script, ...replayOf(captures[0])])).stdout).toContain('4 passed, 0 failed');
  expect((await porthole(['compare', ...captures])).stdout).toContain('None of');
});
