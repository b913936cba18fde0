import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Authorship } from '../../electron/reload/authorship.ts';
import { sourcesOf } from '../../electron/reload/project.ts';
import { SourceFilter } from '../../electron/reload/source-filter.ts';
import { ScriptRecords } from '../../electron/scripts/script-records.ts';
import { ScriptService } from '../../electron/scripts/script-service.ts';
import { newProfile } from '../../electron/storage/profile-store.ts';
import { porthole, startPorthole } from '../support/cli.js';
import { scratchMachine } from '../support/engine.js';
import { cliScript, scratchEnvironment, serverScript } from '../support/paths.js';
import { project, typeScriptNotes } from '../support/projects.js';
import { contentOf, scratchFolder } from '../support/scratch.js';
import { openWorkspace } from '../support/workspace.js';

const soon = (read) => expect.poll(read, { timeout: 20_000, interval: 20 });
const SECRET = 'made-up-Pa55word-for-reloading';

/** It writes into its own folder at each start and each call. */
const scribbler = (more = '') =>
  project({
    'package.json': '{"type": "module"}',
    'answer.js': 'export const answer = "one";',
    'server.js': `import { appendFileSync, writeFileSync } from 'node:fs';
import { kit, serve } from ${JSON.stringify(pathToFileURL(serverScript('raw-stdio.js')))};
import { answer } from './answer.js';
const own = (name) => new URL(name, import.meta.url);
writeFileSync(own('state.json'), String(process.pid));
const inputSchema = { type: 'object', properties: { password: { type: 'string' } } };
const tools = [{ name: 'look', inputSchema, annotations: { readOnlyHint: true } }, { name: 'change', inputSchema }];
${more}
serve({
  'tools/list': ({ id }) => kit.reply(id, { tools }),
  'tools/call'({ id, params }) {
    appendFileSync(own('calls.txt'), params.name + ' ');
    kit.reply(id, { ...kit.text(answer), structuredContent: { answer, pid: process.pid } });
  },
});`,
  });

describe('what is watched', () => {
  const files = [
    'package.json',
    'src/a.ts',
    'dist/a.js',
    'node_modules/x/a.js',
    'gen/b.ts',
    'data.json',
    'a.log',
    '.env',
  ];
  const watched = (settings) => {
    const { folder, path } = project({
      ...Object.fromEntries(files.map((name) => [name, ''])),
      '.gitignore': '\ufeffgen/\r\n.env\r\n',
    });
    const sources = sourcesOf(
      newProfile({ transport: 'stdio', workingDirectory: folder, ...settings }),
      scratchMachine(),
    );
    const filter = sources && new SourceFilter(sources);
    return filter && files.filter((name) => filter.watches(path(name)));
  };
  const code = ['package.json', 'src/a.ts', '.env'];

  test.each([
    [{ command: 'npx', arguments: ['tsx', 'src/a.ts'] }, code],
    [{ command: 'npm', arguments: ['start'] }, code],
    [{ command: 'node', arguments: ['dist/a.js'], reloadBuild: 'tsc' }, code],
    [{ command: 'node', arguments: ['dist/a.js'] }, ['package.json', 'src/a.ts', 'dist/a.js', '.env']],
    [{ command: 'x', reloadPaths: ['.', '!**/*.ts'] }, ['package.json', 'data.json', '.env']],
    [{ command: 'x', reloadPaths: ['**/*.ts'] }, ['src/a.ts']],
    [{ command: 'npx', arguments: ['-y', 'some-server', '.'] }, undefined],
    [{ command: 'node', arguments: ['node_modules/x/a.js'] }, undefined],
  ])('%j', (settings, expected) => expect(watched(settings)).toEqual(expected));

  test('a save is told from what a server or a build writes', () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const authorship = new Authorship([]);
    const during = (kind, path) => {
      vi.advanceTimersByTime(1000);
      const end = kind && authorship.begin(kind);
      end?.(Date.now() + 10);
      return authorship.isSave(path, Date.now() + 5);
    };
    const times = (count, ...what) => Array.from({ length: count }, () => during(...what));
    expect([during(undefined, 'a.ts'), ...times(3, 'server', 'a.ts')]).toEqual([true, true, true, true]);
    expect([during('build', 'a.js'), during('build', 'b.ts')]).toEqual([false, true]);
    expect(times(3, 'server', 'generated.js')).toEqual([true, false, false]);
    expect(times(7, undefined, 'heartbeat.json').slice(-2)).toEqual([false, false]);

    const inHangingCall = (after) => {
      authorship.begin('server');
      vi.advanceTimersByTime(after);
      return ['hangs.py', 'state.json'].map((path) => authorship.isSave(path, Date.now()));
    };
    expect([9000, 4000, 20_000].map(inHangingCall)).toEqual([
      [true, true],
      [true, false],
      [true, false],
    ]);
  });
});

describe('a saved server', () => {
  async function reloadingServer(files, settings = {}, machine = scratchMachine()) {
    const workspace = openWorkspace({ machine });
    const launch = { command: process.execPath, arguments: [files.path('server.js')] };
    const server = await workspace.add({ transport: 'stdio', ...launch, reload: true, ...settings });
    await server.connect();
    const state = () => server.reloading.state();
    const verdicts = async () => (await state()).reruns.map(({ tool, verdict }) => `${tool} ${verdict}`);
    return { workspace, server, state, verdicts };
  }

  test('reruns only what was asked for, keeps its marks without secrets, and makes a script of them', async () => {
    const [files, machine] = [scribbler(), scratchMachine()];
    const { workspace, server, state, verdicts } = await reloadingServer(files, {}, machine);
    const { reruns } = server.reloading;
    reruns.mark({ name: 'look', toolArguments: JSON.stringify({ password: SECRET }) });
    await server.callTool('first', 'change', '{}');
    for (const [from, to] of [
      ['one', 'a'],
      ['"a"', '"b"'],
      ['"b"', '"two"'],
    ])
      files.edit('answer.js', from, to);
    await soon(verdicts).toEqual(['look first']);
    files.edit('answer.js', 'const', 'let');
    await soon(verdicts).toEqual(['look changed']);
    reruns.ignore((await state()).reruns[0].key, 'structuredContent.pid', true);
    expect(await verdicts()).toEqual(['look same']);
    expect(readFileSync(files.path('calls.txt'), 'utf8')).toBe('change look look ');

    const { dataFolder } = workspace.services;
    const scripts = new ScriptService(
      workspace,
      new ScriptRecords(
        dataFolder,
        () => {},
        () => {},
      ),
    );
    const scriptId = await scripts.editor.saveReruns(server);
    const { path, steps } = await scripts.show(scriptId);
    expect(Object.keys(steps[0].expect.values)).toEqual(['content', 'structuredContent.answer']);
    const changedSinceRehearsal = async () => {
      await scripts.runner.rehearse(scriptId);
      return Object.values(scripts.runner.run.state.outcomes)[0].changed?.first.map(([at]) => at);
    };
    expect([await changedSinceRehearsal(), await changedSinceRehearsal()]).toEqual([
      undefined,
      ['structuredContent.pid'],
    ]);
    await workspace.close();
    expect(contentOf(dataFolder)).not.toContain(SECRET);

    const { child, output, finished } = startPorthole(['run', path, '--reload'], {
      env: { password: SECRET, PASSWORD: SECRET },
    });
    await soon(() => output.stdout).toContain('1 passed');
    files.edit('answer.js', 'two', 'three');
    await soon(() => output.stdout).toMatch(/answer is "three", not "two".*changed in.*1 failed/s);
    child.kill('SIGINT');
    await finished;

    const again = await openWorkspace({ machine }).server(server.profile.id);
    expect((await again.reloading.state()).reruns).toMatchObject([
      {
        tool: 'look',
        verdict: 'not run',
        whyNotRun: expect.stringContaining('secret'),
        ignored: ['structuredContent.pid'],
      },
    ]);
    for (const password of ['mistyped-Pa55word', SECRET])
      again.reloading.reruns.mark({ name: 'look', toolArguments: JSON.stringify({ password }) });
    expect(again.reloading.reruns.calls.map(({ typed }) => JSON.parse(typed.toolArguments))).toEqual([
      { password: SECRET },
    ]);
  });

  test('a call that a save cuts off says so', async () => {
    const files = scribbler();
    files.edit('server.js', '    kit.reply(id, { ...', "    if (params.name !== 'change') kit.reply(id, { ...");
    const { server } = await reloadingServer(files);
    const calling = server.callTool('cut', 'change', '{}');
    files.edit('answer.js', 'one', 'two');
    expect((await calling).problem.message).toBe('A save restarted the server.');
  });

  test('runs no build until it is allowed, and does not wait for a slow exit', async () => {
    const files = scribbler('setInterval(() => {}, 1000);');
    const reloadBuild = 'echo built >> builds.txt';
    const { server, state } = await reloadingServer(files, { reloadBuild, shutdownTimeout: 60_000 });
    expect(await state()).toMatchObject({ unallowedBuild: reloadBuild });
    expect([server.state.status, contentOf(files.folder).includes('built')]).toEqual(['disconnected', false]);
    server.reloading.allowBuild(reloadBuild);
    await server.connect();
    const pids = [server.state.session.pid];
    files.edit('answer.js', 'one', 'two');
    await soon(async () => (await state()).last?.took).toBeGreaterThan(0);
    for (const pid of [...pids, server.state.session.pid]) process.kill(pid);
    expect(readFileSync(files.path('builds.txt'), 'utf8').match(/built/g)).toHaveLength(2);
  });

  test('is reconnected when it restarts on its port', async () => {
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    const { port } = probe.address();
    probe.close();
    const files = project({
      'server.mjs': `import { createServer } from 'node:http';
createServer(async (request, response) => {
  const { id, method } = JSON.parse(Buffer.concat(await request.toArray()).toString() || '{}');
  if (id === undefined) return response.writeHead(method ? 202 : 405).end();
  const result = { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: {}, tools: [{ name: process.argv[2] }] };
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', id, result }));
}).listen(${port}, '127.0.0.1', () => console.log('ready'));`,
    });
    const serve = async (tool) => {
      const child = spawn(process.execPath, [files.path('server.mjs'), tool]);
      onTestFinished(() => void child.kill());
      await once(child.stdout, 'data');
      return child;
    };
    const first = await serve('old');
    const { state } = await reloadingServer(files, { transport: 'http', endpoint: `http://127.0.0.1:${port}/mcp` });
    first.kill();
    await once(first, 'exit');
    await serve('new');
    await soon(state).toMatchObject({ last: { cause: 'the server restarted' }, newTools: ['new'] });
  });
});

describe('--reload', () => {
  test('call prints each new result, and outlives a start that fails', async () => {
    const files = scribbler();
    const { child, output, finished } = startPorthole([
      'call',
      'look',
      '--json',
      '--reload',
      '--',
      'node',
      files.path('server.js'),
    ]);
    await soon(() => output.stdout).toContain('one');
    files.edit('answer.js', '"one"', '"one');
    await soon(() => output.stderr).toMatch(/answer\.js was saved.*SyntaxError.*porthole: The server/s);
    files.edit('answer.js', '"one', '"two"');
    await soon(() => output.stderr).toContain('content[0].text: "one" -> "two"');
    rmSync(files.path('answer.js'));
    await soon(() => output.stderr).toContain('answer.js was deleted');
    child.kill('SIGINT');
    const { status, stdout } = await finished;
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).content[0].text),
    ).toEqual(['one', 'two']);
    expect(status).toBe(130);
  });

  test('a save ends a server that is stuck in a call', async () => {
    const files = scribbler();
    files.edit(
      'server.js',
      '    kit.reply(id, { ...',
      "    if (answer === 'one') { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); }\n    kit.reply(id, { ...",
    );
    const flags = ['--reload', '--shutdown-timeout', '60000'];
    const { child, output, finished } = startPorthole([
      'call',
      'look',
      ...flags,
      '--',
      'node',
      files.path('server.js'),
    ]);
    await soon(() => readFileSync(files.path('calls.txt'), 'utf8')).toBe('look ');
    files.edit('answer.js', 'one', 'two');
    await soon(() => output.stdout).toContain('two');
    child.kill('SIGINT');
    await finished;
  });

  test('check reports again when a named file is saved', async () => {
    const files = scribbler();
    const named = project({ 'prompt.md': '' });
    const { child, output, finished } = startPorthole([
      'check',
      '--json',
      '--reload',
      '--reload-path',
      named.folder,
      '--',
      'node',
      files.path('server.js'),
    ]);
    const reports = () => output.stdout.match(/"porthole": ?"check"/g) ?? [];
    await soon(reports).toHaveLength(1);
    writeFileSync(named.path('prompt.md'), 'Be brief.');
    await soon(reports).toHaveLength(2);
    child.kill('SIGINT');
    await finished;
  });

  test('refuses a server with nothing to watch', async () => {
    expect(await porthole(['call', 'x', '--reload', '--demo'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--reload-path'),
    });
  });

  test.each(['legacy', 'auto'])('a host stays connected through a tap, and hears of new tools: %s', async (mode) => {
    const notes = typeScriptNotes();
    const args = [cliScript, 'tap', '--reload', '--reload-build', notes.build, '--', 'node', notes.path('server.js')];
    let tools = [];
    const onChanged = (_, listed) => (tools = listed?.map(({ name }) => name));
    const host = new Client(
      { name: 'host', version: '1' },
      { versionNegotiation: { mode }, listChanged: { tools: { debounceMs: 0, onChanged } } },
    );
    await host.connect(
      new StdioClientTransport({
        command: process.execPath,
        args,
        env: scratchEnvironment(scratchFolder()),
        stderr: 'ignore',
      }),
    );
    onTestFinished(() => host.close());
    await host.listTools();
    notes.edit('src/server.ts', '// More tools.', "server.registerTool('archive_note', {}, () => text('archived'));");
    await soon(() => tools).toContain('archive_note');
    expect(await host.callTool({ name: 'archive_note' })).toMatchObject({ content: [{ text: 'archived' }] });
  });
});

test("VS Code's dev.watch is imported", async () => {
  const entry = { command: 'node', args: ['server.js'], dev: { watch: 'src/**/*.ts' } };
  const { folder, path } = project({ '.vscode/mcp.json': JSON.stringify({ servers: { notes: entry } }) });
  const home = scratchFolder();
  expect(await porthole(['import', path('.vscode/mcp.json')], { home })).toMatchObject({ status: 0 });
  const [{ profile }] = openWorkspace({ stored: join(home, 'data') }).state.servers;
  expect(profile).toMatchObject({ reload: true, reloadPaths: [join(folder, 'src/**/*.ts')] });
});
