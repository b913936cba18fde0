import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { saveLimits } from '../../electron/storage/stored-limits.ts';
import { porthole, startPorthole } from '../support/cli.js';
import { connectAsHost, exerciseEverything, startHttpTap } from '../support/configs.js';
import { cliScript, packageScript, scratchEnvironment, serverScript } from '../support/paths.js';
import { contentOf, isRunning, scratchFolder, writeFile } from '../support/scratch.js';
import { startEverything } from '../support/servers.js';

const node = process.execPath;

function entriesIn(home) {
  const folder = join(home, 'data', 'captures');
  const [name] = readdirSync(folder);
  return readFileSync(join(folder, name), 'utf8').trim().split('\n').slice(1).map(JSON.parse);
}

const throughTap = (home, ...words) => ({
  command: node,
  args: [cliScript, 'tap', '--data-folder', join(home, 'data'), '--', ...words],
});

describe('over stdio', () => {
  test("the SDK's client gets the same from server-everything with a tap as without", async () => {
    const home = scratchFolder();
    const script = packageScript('server-everything');
    const direct = await exerciseEverything(await connectAsHost({ command: node, args: [script] }));
    const tapped = await connectAsHost(throughTap(home, node, script));
    expect(await exerciseEverything(tapped)).toEqual(direct);
    await tapped.close();
    const entries = entriesIn(home);
    const call = entries.find(({ tool }) => tool === 'echo');
    expect(entries.find(({ re }) => re === call.n).message.result.content[0].text).toBe('Echo: Zürich ☃');
    expect(entries.some(({ kind }) => kind === 'stderr')).toBe(true);
  });

  test("the server gets the host's variables, folder and arguments; the capture has them, masked", async () => {
    const home = scratchFolder();
    const words = [node, serverScript('reporter.js'), '--token', 'made-up-1111', '${env:HOME}', '--', ''];
    const launch = {
      cwd: scratchFolder(),
      env: { SHOP_TOKEN: 'made-up-2222', PIN: '1234', PYTHONPATH: '/p', EMPTY: '' },
    };
    const report = async (entry) => {
      const client = await connectAsHost(entry, launch);
      const { content } = await client.callTool({ name: 'report', arguments: { password: 'made-up-3333' } });
      await client.close();
      return { ...JSON.parse(content[0].text), pid: 0 };
    };
    expect(await report(throughTap(home, ...words))).toEqual(await report({ command: node, args: words.slice(1) }));
    expect(JSON.parse(entriesIn(home)[0].text)).toMatchObject({
      executable: node,
      cwd: launch.cwd,
      arguments: [words[1], '--token', '[masked:token]', '${env:HOME}', '--', ''],
      environment: { SHOP_TOKEN: '[masked:SHOP_TOKEN]', PIN: '[masked:PIN]', PYTHONPATH: '/p', EMPTY: '' },
    });
    expect(contentOf(home)).not.toContain('made-up');
  });

  test.each([
    ['a capture', (home) => join(home, 'data')],
    ['a capture that reaches its limit', (home) => (saveLimits(home, { captureSize: '1 MB' }), home)],
    ['no place for a capture', (home) => writeFile(home, 'a-file', '')],
  ])('any bytes pass both ways, and the exit code, with %s', async (_, dataFolder) => {
    const home = scratchFolder();
    const bytes = Buffer.concat([Buffer.from('{"jsonrpc":"2.0","id":1.0}\r\n\ufeff'), randomBytes(3_000_000)]);
    const echo = `process.stdin.on('data', (bytes) => { process.stdout.write(bytes); process.stderr.write(bytes); }); process.exitCode = 7`;
    const env = scratchEnvironment(home, { PORTHOLE_HOME: dataFolder(home) });
    const child = spawn(node, [cliScript, 'tap', '--', node, '-e', echo], { env });
    child.stdin.end(bytes);
    const [stdout, stderr, [code]] = await Promise.all([
      buffer(child.stdout),
      buffer(child.stderr),
      once(child, 'exit'),
    ]);
    expect([stdout.equals(bytes), stderr.equals(bytes), code]).toEqual([true, true, 7]);
  });

  async function waitingServer(script = '') {
    const tap = startPorthole([
      'tap',
      '--',
      node,
      '-e',
      `${script}; console.log(process.pid); setInterval(() => {}, 1000)`,
    ]);
    onTestFinished(() => void tap.child.kill('SIGKILL'));
    await expect.poll(() => tap.output.stdout, { timeout: 30_000 }).toMatch(/\d\n/);
    return { ...tap, pid: Number(tap.output.stdout) };
  }

  test('a signal reaches the server, which decides what comes of it', async () => {
    const { child, finished } = await waitingServer(
      `process.on('SIGTERM', () => { console.error('bye'); process.exit(5); })`,
    );
    child.kill('SIGTERM');
    expect(await finished).toMatchObject({ status: 5, stderr: 'bye\n' });
  });

  test.each(['SIGINT', 'SIGHUP', 'SIGKILL'])('%s ends the server, and the tap in the same way', async (signal) => {
    const { child, finished, pid } = await waitingServer();
    child.kill(signal);
    await finished;
    expect(child.signalCode).toBe(signal);
    await expect.poll(() => isRunning(pid), { timeout: 30_000 }).toBe(false);
  });

  test('a command that the host cannot find is recorded with the folders searched', async () => {
    const home = scratchFolder();
    expect(await porthole(['tap', '--', 'absent'], { home, env: { PATH: '/nowhere' } })).toMatchObject({
      status: 127,
      stdout: '',
    });
    const [launch, end] = entriesIn(home);
    expect(JSON.parse(launch.text).executable).toBeNull();
    expect(end).toMatchObject({ level: 'error', text: expect.stringContaining('/nowhere') });
  });
});

describe('over HTTP', () => {
  test.each(['streamableHttp', 'sse'])("the SDK's client gets the same over %s with a tap as without", async (mode) => {
    const home = scratchFolder();
    const url = await startEverything(mode);
    const options = { requestInit: { headers: { Authorization: 'Bearer made-up-1111' } } };
    const direct = await exerciseEverything(await connectAsHost(url, options));
    const tap = await startHttpTap(['--url', url], { home });
    expect(await exerciseEverything(await connectAsHost(tap.url, options))).toEqual(direct);
    expect((await tap.stop()).status).toBe(0);
    const entries = entriesIn(home);
    const call = entries.find(({ tool }) => tool === 'echo');
    expect(entries.find(({ kind, re }) => kind === 'response' && re === call.n).message.result.content).toHaveLength(1);
    expect(contentOf(home)).toContain('Bearer [masked:authorization]');
    expect(contentOf(home)).not.toContain('made-up');
  });

  async function upstream(answer) {
    const seen = [];
    const server = createServer(async (incoming, response) => {
      seen.push({ url: incoming.url, headers: incoming.headers, body: await text(incoming) });
      answer(response, incoming);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const close = () => void server.close().closeAllConnections();
    onTestFinished(close);
    return { origin: `http://127.0.0.1:${server.address().port}`, seen, close };
  }

  async function post(url, headers, body = '{ "jsonrpc": "2.0", "id": 9007199254740993, "method": "ping" }') {
    const [response] = await once(request(url, { method: 'POST', headers }).end(body), 'response');
    return { status: response.statusCode, headers: response.headers, body: await buffer(response), sent: body };
  }

  test.each([
    ['application/json', (json) => json],
    ['text/event-stream', (json) => `data: ${json}\n\n`],
  ])('bytes that are not UTF-8 pass in %s, and are warned of', async (type, frame) => {
    const home = scratchFolder();
    const body = Buffer.from(frame('{"jsonrpc":"2.0","id":1,"result":{"a":"caf\xe9"}}'), 'latin1');
    const { origin } = await upstream((response) => response.writeHead(200, { 'content-type': type }).end(body));
    const tap = await startHttpTap(['--url', `${origin}/mcp`], { home });
    const sent = Buffer.from('{"jsonrpc":"2.0","id":1,"method":"caf\xe9"}', 'latin1');
    expect((await post(tap.url, {}, sent)).body).toEqual(body);
    await tap.stop();
    expect(contentOf(home).match(/\w+(?= sent bytes that are not UTF-8)/g)).toEqual(['host', 'server']);
  });

  test('a foreign Host or Origin is refused, and never reaches the server', async () => {
    const { origin, seen } = await upstream((response) => response.end());
    const { url } = await startHttpTap(['--url', `${origin}/mcp`]);
    expect((await post(url, { host: 'rebound.example' })).status).toBe(403);
    expect((await post(url, { origin: 'https://page.example' })).status).toBe(403);
    expect((await post(url, { origin: 'null' })).status).toBe(403);
    expect(seen).toEqual([]);
    expect((await post(url, { origin: 'http://localhost:3000' })).status).toBe(200);
  });

  test("bodies and headers pass unchanged, compressed or not, and the URL's secret stays with the tap", async () => {
    const home = scratchFolder();
    const packed = gzipSync('{"jsonrpc":"2.0","id":9007199254740993,"result":{"packed":true}}');
    const { origin, seen } = await upstream((response, { url }) =>
      url === '/token'
        ? response.end('{"access_token":"made-up-2222"}')
        : response
            .writeHead(201, { 'content-encoding': 'gzip', 'set-cookie': ['a=1', 'b=2'], location: `${origin}/next` })
            .end(packed),
    );
    const tap = await startHttpTap(['--url', `${origin}/mcp?api_key=made-up-1111`], { home });
    const reply = await post(tap.url, { 'x-own': 'kept' });
    expect(seen).toMatchObject([{ url: '/mcp?api_key=made-up-1111', headers: { 'x-own': 'kept' }, body: reply.sent }]);
    expect(reply).toMatchObject({ status: 201, body: packed, headers: { 'set-cookie': ['a=1', 'b=2'] } });
    expect(reply.headers.location).toBe(new URL('/next', tap.url).href);
    await post(new URL('/token', tap.url), {}, 'code=made-up-3333');
    const { stdout, stderr } = await tap.stop();
    expect(contentOf(home)).toContain('"result":{"packed":true}');
    expect(contentOf(home) + stdout + stderr).not.toContain('made-up');
  });

  test("a header command's output is sent, and not recorded", async () => {
    const home = scratchFolder();
    const { origin, seen } = await upstream((response) => response.end());
    const command = `X-Team: "${node}" -p "'made-up-' + 4444"`;
    const tap = await startHttpTap(['--url', `${origin}/mcp`, '--header-command', command], { home });
    await post(tap.url, { 'x-team': 'own' });
    await tap.stop();
    expect(seen).toMatchObject([{ headers: { 'x-team': 'made-up-4444' } }]);
    expect(contentOf(home)).not.toContain('made-up-4444');
  });

  const entriesOf = (home, kind) => entriesIn(home).filter((entry) => entry.kind === kind);

  test.each([
    ['no session', 'tools/call', {}],
    ['no session', 'initialize', {}],
    ['one session', 'tools/call', { 'mcp-session-id': 'shared' }],
  ])('with %s, overlapping %s requests of one id each get their own progress and reply', async (_, method, headers) => {
    const home = scratchFolder();
    const waiting = [];
    const { origin, seen } = await upstream((response) => waiting.push(response));
    const tap = await startHttpTap(['--url', `${origin}/mcp`], { home });
    const names = ['Ann', 'Bob', 'Cy'];
    const posts = [];
    for (const name of names) {
      const params = { name, _meta: { progressToken: 1 } };
      posts.push(post(tap.url, headers, JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })));
      await expect.poll(() => seen.length).toBe(posts.length);
    }
    for (const at of [1, 0, 2]) {
      const name = names[at];
      const messages = [
        { method: 'notifications/progress', params: { progressToken: 1, progress: 1, message: name } },
        { id: 1, result: { name } },
      ];
      waiting[at]
        .writeHead(200, { 'content-type': 'text/event-stream' })
        .end(messages.map((message) => `data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`).join(''));
      await posts[at];
    }
    await tap.stop();
    const asker = (n) => entriesIn(home).find((entry) => entry.n === n)?.message.params.name;
    expect([
      entriesOf(home, 'response').map(({ re, message }) => `${asker(re)} ${message.result.name}`),
      entriesOf(home, 'notification').map(({ under, message }) => `${asker(under)} ${message.params.message}`),
    ]).toEqual(Array(2).fill(['Bob Bob', 'Ann Ann', 'Cy Cy']));
  });

  test.each(['streamableHttp', 'sse'])('two clients at once over %s each get their own replies', async (mode) => {
    const home = scratchFolder();
    const tap = await startHttpTap(['--url', await startEverything(mode)], { home });
    const clients = await Promise.all([connectAsHost(tap.url), connectAsHost(tap.url)]);
    const slow = (duration) => ({ name: 'trigger-long-running-operation', arguments: { duration, steps: 2 } });
    await Promise.all(clients.map((client, at) => client.callTool(slow(0.3 + at / 10), { onprogress() {} })));
    await tap.stop();
    const replies = new Map(entriesOf(home, 'response').map(({ re, message }) => [re, JSON.stringify(message)]));
    const requests = entriesOf(home, 'request');
    expect(requests.filter(({ n }) => !replies.has(n))).toEqual([]);
    const calls = requests.filter(({ tool }) => tool);
    expect(calls).toHaveLength(2);
    for (const { n, message } of calls)
      expect(replies.get(n)).toContain(`${message.params.arguments.duration} seconds`);
    const [name] = readdirSync(join(home, 'data', 'captures'));
    const { stdout } = await porthole(['check', join(home, 'data', 'captures', name), '--format', 'json']);
    expect(JSON.parse(stdout).findings.filter(({ level }) => level !== 'note')).toEqual([]);
  });

  test.each(['SIGINT', 'SIGTERM'])('%s blames neither side for the requests that it ends', async (signal) => {
    const home = scratchFolder();
    const { origin, seen } = await upstream(
      (response, { method }) =>
        method === 'GET' && response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders(),
    );
    const tap = await startHttpTap(['--url', `${origin}/mcp`], { home });
    const open = [(await fetch(tap.url)).text(), post(tap.url)].map((pending) => pending.catch(() => {}));
    await expect.poll(() => seen.length).toBe(2);
    await Promise.all([tap.stop(signal), ...open]);
    expect(entriesOf(home, 'event').map(({ level, text }) => [level, text])).toEqual([
      [undefined, 'The tap was stopped while this request was open.'],
      [undefined, 'The tap was stopped while this request was open.'],
      [undefined, 'The tap was stopped.'],
    ]);
  });

  test.each(['\n', '\r\n'])("an endpoint on the server's own origin leads back to the tap, with %j", async (end) => {
    const events = (first, later) =>
      `: é\n\nevent: endpoint\ndata: ${first}/post?s=1\n\ndata: ${later}/☃\n\nrest`.replaceAll('\n', end);
    const other = 'http://127.0.0.1:1';
    const { origin } = await upstream(async (response, { url }) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      for (const byte of Buffer.from(events(url === '/sse' ? origin : other, origin)))
        await new Promise((resolve) => response.write(Buffer.of(byte), resolve));
      response.end();
    });
    const { url } = await startHttpTap(['--url', `${origin}/sse`]);
    expect(await (await fetch(url)).text()).toBe(events(new URL(url).origin, origin));
    expect(await (await fetch(new URL('/other', url))).text()).toBe(events(other, origin));
  });

  test('a cut stream is cut for the host too, and a server that is gone or a request too large is told of', async () => {
    const { origin, close } = await upstream((response) =>
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: x\n\n', () => response.destroy()),
    );
    const { url } = await startHttpTap(['--url', `${origin}/mcp`, '--max-message-size', '1024']);
    expect((await post(url, {}, 'x'.repeat(1025))).status).toBe(413);
    await expect(post(url)).rejects.toThrow(/aborted|hang up/);
    close();
    expect((await post(url)).status).toBe(502);
  });
});
