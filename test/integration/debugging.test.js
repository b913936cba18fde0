import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { profileSchema } from '../../shared/profile.ts';
import { planLaunch } from '../../electron/connections/launch-plan.ts';
import { ServerRun } from '../../electron/connections/server-run.ts';
import { Recovery } from '../../electron/debugging/recovery.ts';
import { currentMachine } from '../../electron/environment/machine.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { porthole, startPorthole } from '../support/cli.js';
import { serverScript } from '../support/paths.js';
import { pythonNotes } from '../support/projects.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf, nodeServer, scripted } from '../support/servers.js';

test('a server that waits for a debugger is not timed out', async () => {
  const server = scripted();
  const typed = { ...server, id: 'waits', arguments: ['--inspect-brk=127.0.0.1:0', ...server.arguments] };
  const plan = planLaunch(profileSchema.parse(typed), currentMachine(), () => undefined);
  const run = new ServerRun({ masker: new Masker() });
  onTestFinished(() => run.dispose(true));
  const connecting = run.connect(plan);
  const watched = () => run.connection.transport?.debugger.current;
  await expect.poll(watched, { timeout: 30_000 }).toMatchObject({ runtime: 'node', state: 'waiting' });
  const { pausedTime } = run.connection.transport;
  await sleep(20);
  expect(pausedTime()).toBeGreaterThan(0);
  const client = new WebSocket(watched().url);
  await once(client, 'open');
  client.send(JSON.stringify({ id: 1, method: 'Runtime.runIfWaitingForDebugger' }));
  await once(client, 'message');
  client.close();
  await connecting;
  expect(run.connection.status).toBe('connected');
  await expect.poll(watched).toMatchObject({ state: 'listening' });
  expect(pausedTime()).toBe(pausedTime());
});

test('a server cannot stop its time limits by claiming a debugger', async () => {
  const claim =
    "console.error('Debugger listening on ws://127.0.0.1:9/a\\nDebugger attached.'); process.stdin.resume()";
  const { stderr } = await porthole([
    'list',
    'tools',
    '--startup-timeout',
    '700',
    ...commandOf(nodeServer('-e', claim)),
  ]);
  expect(stderr).toContain('was not ready within');
});

test('call prints the line at which a server fails to start', async () => {
  const file = writeFile(scratchFolder(), 'notes/server.mjs', 'const a = 1;\nconst b = (;\n');
  const { status, stderr } = await porthole(['call', 'get_note', ...commandOf(nodeServer(file))]);
  expect(status).toBe(3);
  expect(stderr).toContain(
    "server.mjs:2:12: SyntaxError: Unexpected token ';'\n  1 | const a = 1;\n> 2 | const b = (;\n",
  );
});

test('call suggests --reload for an exception that the SDK caught, and for no other error', async () => {
  const { stderr } = await porthole(['call', 'get_note', ...commandOf(nodeServer(serverScript('notes.js')))]);
  expect(stderr).toContain('Add --reload to see its stack');
  const other = await porthole(['call', 'absent', ...commandOf(nodeServer(serverScript('notes.js')))]);
  expect(other.stderr).not.toContain('--reload');
});

test('with --reload, call prints the line of an exception that the server caught, and says when it is fixed', async () => {
  const notes = pythonNotes();
  const target = ['--', 'python3', notes.path('server.py')];
  const { child, output, finished } = startPorthole(['call', 'get_note', '--arg', 'id=8', '--reload', ...target]);
  onTestFinished(() => child.kill('SIGINT') && finished);
  await expect.poll(() => output.stderr, { timeout: 30_000 }).toContain('store.py:5 in title_of: KeyError: 8');
  await expect.poll(() => output.stderr, { timeout: 30_000 }).toContain('Waiting for a save');
  notes.edit('store.py', '7:', '8:');
  await expect.poll(() => output.stderr, { timeout: 30_000 }).toContain('[reload] fixed');
});

test('with --reload, run prints the line of an exception without a message, and no frame of the hook', async () => {
  const notes = pythonNotes();
  notes.edit('store.py', 'return TITLES[id].strip()', 'assert id in TITLES');
  const servers = { notes: { command: 'python3', args: ['server.py'] } };
  const script = {
    porthole: 'script',
    format: 1,
    title: 'Notes',
    servers,
    steps: [{ call: 'get_note', arguments: { id: 8 } }],
  };
  const file = writeFile(notes.folder, 'notes.porthole.yaml', JSON.stringify(script));
  const { child, output, finished } = startPorthole(['run', file, '--reload']);
  onTestFinished(() => child.kill('SIGINT') && finished);
  await expect.poll(() => output.stderr, { timeout: 30_000 }).toContain('store.py:5 in title_of: AssertionError');
  notes.edit('store.py', 'assert id', 'assert (id');
  await expect.poll(() => output.stderr, { timeout: 30_000 }).toContain('store.py:5: SyntaxError');
  expect(output.stderr).not.toContain('sitecustomize');
});

test("a Node error of any name is recovered, and its stack is no leak of the server's", async () => {
  const server = `require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  let result = { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' }, tools: [] };
  try {
    if (method === 'tools/call') throw Object.assign(new Error(process.env.API_TOKEN), { name: 'Not Found' });
  } catch ({ message }) {
    result = { isError: true, content: [{ type: 'text', text: message }] };
  }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});`;
  const target = commandOf(nodeServer(writeFile(scratchFolder(), 'notes/server.cjs', server)));
  const flags = ['--reload', '--protocol', '2025-11-25', '--env', 'API_TOKEN=made-up-token-4471'];
  const { child, output, finished } = startPorthole(['call', 'get_note', ...flags, ...target]);
  onTestFinished(() => child.kill('SIGINT') && finished);
  await expect.poll(() => output.stderr, { timeout: 30_000 }).toMatch(/^server.cjs:5:.*: \[masked:API_TOKEN]/m);
  expect(output.stderr.match(/appeared in .*/g)).toEqual(['appeared in a result']);
});

test.each([
  ['Error executing tool get: 7', ['7'], '7'],
  ['There is no note 17, but 7.', ['7'], '7'],
  ['There is no note 17.', ['7', 'not', ''], undefined],
  ['Error executing tool get: ', ['tags', ''], ''],
  ['', [''], ''],
  ['No tags: 7', ['7', 'No tags: 7'], 'No tags: 7'],
])('the reply %j is matched among the exceptions %j', async (text, messages, expected) => {
  const stacks = [];
  const recovery = new Recovery({ report: (report) => stacks.push(report.text) });
  const exchange = (id, reply, thrown) => {
    recovery.noteMessage({ dir: 'out', value: { id, method: 'tools/call' } });
    for (const message of thrown) recovery.readRecord(JSON.stringify({ stack: message, message }));
    recovery.noteMessage({
      dir: 'in',
      value: { id, result: { isError: true, content: [{ type: 'text', text: reply }] } },
    });
  };
  exchange(1, text, messages);
  exchange(2, 'last', ['last']);
  await expect.poll(() => stacks).toEqual([expected, 'last'].filter((stack) => stack !== undefined));
});
