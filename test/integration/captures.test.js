import { execFile, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { asCurl, asPortholeCommand } from '../../electron/capture/as-command.ts';
import { OutboundMasker } from '../../electron/secrets/outbound-masker.ts';
import { Capture } from '../../electron/capture/capture.ts';
import { porthole, startPorthole } from '../support/cli.js';
import { floodIn, startLoadServer } from '../support/load-server.js';
import { cliScript, root, scratchEnvironment, serverScript } from '../support/paths.js';
import { scratchFolder } from '../support/scratch.js';
import { commandOf, nodeServer, scripted } from '../support/servers.js';

const SAMPLE = join(root, 'test', 'fixtures', 'format-1', 'capture.jsonl');
const LOAD = commandOf(nodeServer(serverScript('load-server.mjs')));
const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=64' };
const flood = (count) => ['call', 'flood', '--args', JSON.stringify({ count, bytes: 200 }), '--capture', 'c.jsonl'];

test.each(['stdio', 'HTTP'])('a flood over %s that is larger than the heap is kept whole and in order', async (way) => {
  const home = scratchFolder();
  const target = way === 'stdio' ? LOAD : ['--url', await startLoadServer()];
  expect((await porthole([...flood(250_000), ...target], { home, env: SMALL_HEAP })).status).toBe(0);
  expect(floodIn(join(home, 'c.jsonl'))).toBe(250_000);
});

test.each(['stdio', 'HTTP'])('reading over %s stops at the limit of a capture, with nothing dropped', async (way) => {
  const home = scratchFolder();
  const target = way === 'stdio' ? LOAD : ['--url', await startLoadServer()];
  expect((await porthole(['limits', '--capture-size', '2 MB'], { home })).stdout).toMatch(/capture-size +2 MB/);
  const { status, stderr } = await porthole([...flood(1_000_000), ...target], { home, env: SMALL_HEAP });
  expect([status, stderr]).toEqual([1, expect.stringContaining('reached its limit of 2 MB')]);
  expect(floodIn(join(home, 'c.jsonl'))).toBeLessThan(10_000);
});

test.each([
  ['nested', [], 'nested deeper than the limit of 1,000 levels'],
  ['endless', ['--max-message-size', '8000000'], 'larger than the limit of 8 MB'],
])('a reply that is %s is refused under a memory cap', async (fault, flags, words) => {
  const server = scripted(
    ({ write }, kind) => ({
      'tools/call': ({ id }) =>
        kind === 'nested'
          ? write(`{"jsonrpc":"2.0","id":${id},"result":{"a":${'['.repeat(3e6)}${']'.repeat(3e6)}}}\n`)
          : setInterval(() => write('x'.repeat(1e6))),
    }),
    fault,
  );
  const { status, stderr } = await porthole(['call', 'act', ...flags, ...commandOf(server)], { env: SMALL_HEAP });
  expect([status, stderr.length < 10_000, stderr]).toEqual([1, true, expect.stringContaining(words)]);
});

test('a capture that cannot grow ends the call in words, and what was written opens', async () => {
  const home = scratchFolder();
  const limited = ['-c', 'ulimit -f 2000; exec "$@"', 'sh', process.execPath, cliScript];
  const { status, stderr } = spawnSync('sh', [...limited, ...flood(1_000_000), ...LOAD], {
    cwd: home,
    env: scratchEnvironment(home),
    encoding: 'utf8',
  });
  expect([status, stderr]).toEqual([1, expect.stringContaining('The capture cannot be written')]);
  const read = await porthole(['log', 'c.jsonl', '--filter', '"#1000 "'], { home });
  expect([read.status, read.stdout]).toEqual([0, expect.stringContaining('#1000 ')]);
});

test('a bad limit is refused, and the others stay', async () => {
  const home = scratchFolder();
  await porthole(['limits', '--nesting', '2,000'], { home });
  expect((await porthole(['limits', '--kept-size', '12'], { home })).stderr).toContain('1 MB or more');
  expect((await porthole(['limits', '--json'], { home })).json()).toEqual({
    nesting: 2000,
    captureSize: 8e9,
    keptSize: 2e9,
  });
});

test('log sums up each method and tool', async () => {
  const { methods } = (await porthole(['log', SAMPLE, '--stats', '--json', '--filter', 'dir:out'])).json();
  expect(methods).toEqual([
    { method: 'tools/call', tool: 'export', count: 1, errors: 0, bytes: 204, p50: 1500, p95: 1500 },
    { method: 'tools/list', count: 1, errors: 1, bytes: 109, p50: 1, p95: 1 },
    { method: 'ping', count: 1, errors: 1, bytes: 40 },
  ]);
});

test('HAR holds the exchanges without their secrets, and a copied curl command repeats one', async () => {
  const home = scratchFolder();
  const text = `it's $(not run) "é" \\`;
  const target = ['--url', await startLoadServer(), '--header', 'Authorization: Bearer made-up-3f9a1c77e2b04d'];
  await porthole(['call', 'echo', '--arg', `text=${text}`, '--keep-session', '--capture', 'c.jsonl', ...target], {
    home,
  });
  const har = await porthole(['log', 'c.jsonl', '--export', 'har', '--filter', 'tool:echo'], { home });
  const [{ request, response }, ...others] = har.json().log.entries;
  expect([others, har.stdout.includes('3f9a1c77e2b04d'), response.status]).toEqual([[], false, 200]);
  expect(JSON.parse(request.postData.text).params.arguments).toEqual({ text });
  expect(response.content.text).toContain(JSON.stringify(text));

  const capture = await Capture.open(join(home, 'c.jsonl'));
  const { position } = [...capture.lines()].find(({ line }) => line.includes('"tool":"echo"'));
  const command = asCurl(capture, position, new OutboundMasker());
  const forWindows = [
    asCurl(capture, position, new OutboundMasker(), 'win32'),
    asPortholeCommand(capture, position, ['--server', 'my shop'], new OutboundMasker(), 'win32'),
  ];
  capture.close();
  expect(forWindows[0]).toMatch(/'--request "POST"',.*it''s \$\(not run\).*' \|\s+curl\.exe --config -$/s);
  expect(forWindows[1]).toMatch(/'\{"text":"it''s .*' \|\s+porthole call echo --args - --server 'my shop'$/s);
  const { stdout } = await promisify(execFile)('sh', ['-c', command], { env: scratchEnvironment(home) });
  expect(stdout).toContain(JSON.stringify(text));
});

test('arguments can come from stdin, as in a command that was copied for PowerShell', async () => {
  const { child, finished } = startPorthole(['call', 'echo', '--args', '-', '--demo']);
  child.stdin.end('\ufeff{"text":"é \\"b\\""}\r\n');
  expect((await finished).stdout).toBe('é "b"\n');
});

test('a long event stream is one whole string in HAR', async () => {
  const home = scratchFolder();
  await porthole([...flood(3000), '--url', await startLoadServer()], { home });
  const har = await porthole(['log', 'c.jsonl', '--export', 'har', '--filter', 'tool:flood'], { home });
  const { text, size } = har.json().log.entries[0].response.content;
  expect([text.match(/^data: /gm).length, size]).toEqual([3001, text.length]);
});
