import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { profileSchema } from '../../shared/profile.ts';
import { planLaunch } from '../../electron/connections/launch-plan.ts';
import { ServerRun } from '../../electron/connections/server-run.ts';
import { currentMachine } from '../../electron/environment/machine.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { porthole, startPorthole } from '../support/cli.js';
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
  expect(stderr).toContain("server.mjs:2: SyntaxError: Unexpected token ';'\n  1 | const a = 1;\n> 2 | const b = (;\n");
});

test('with --reload, call prints the line of an exception that the server caught', async () => {
  const target = ['--', 'python3', pythonNotes().path('server.py')];
  const { child, output, finished } = startPorthole(['call', 'get_note', '--arg', 'id=8', '--reload', ...target]);
  onTestFinished(() => child.kill('SIGINT') && finished);
  await expect.poll(() => output.stderr, { timeout: 30_000 }).toContain('store.py:5 in title_of: KeyError: 8');
});
