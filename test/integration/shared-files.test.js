import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { CaptureFolder } from '../../electron/capture/capture-folder.ts';
import { writeCaptureTo } from '../../electron/capture/named-capture.ts';
import { readConfigFile } from '../../electron/hosts/configs/locations.ts';
import { planTap, planUntap } from '../../electron/hosts/tapping.ts';
import { captureNotes } from '../../electron/storage/capture-notes.ts';
import { keptSizeNow, saveLimits } from '../../electron/storage/stored-limits.ts';
import { DEFAULT_LIMITS, limits } from '../../shared/limits.ts';
import { porthole, startPorthole } from '../support/cli.js';
import { writeConfig } from '../support/configs.js';
import { scratchMachine } from '../support/engine.js';
import { oldCapture } from '../support/old-capture.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { commandOf, scripted } from '../support/servers.js';

const NAMES = ['a', 'b', 'c', 'd'];
const FOUR_SERVERS = Object.fromEntries(NAMES.map((name) => [name, { command: 'node', args: [`${name}.js`] }]));
const linesOf = (file) => readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
const restoreLimits = () => onTestFinished(() => void Object.assign(limits, DEFAULT_LIMITS));

test('pruning spares a capture whose note is damaged, newer or just written, and the one on screen', () => {
  const data = scratchFolder();
  const notes = captureNotes(data, () => {});
  const [truncated, newer, pinned, viewed, plain] = [1, 2, 3, 4, 5].map((day) => oldCapture(data, day));
  const folder = new CaptureFolder(join(data, 'captures'), notes);
  const elsewhere = captureNotes(data, () => {});
  for (const { header, path } of [truncated, newer, pinned]) elsewhere.set(header, { path, pinned: true });
  elsewhere.noteViewed(viewed.header);
  for (const name of readdirSync(join(data, 'capture-notes'))) {
    const file = join(data, 'capture-notes', name);
    const text = readFileSync(file, 'utf8');
    if (text.includes(truncated.path)) writeFileSync(file, text.slice(0, 20));
    if (text.includes(newer.path)) writeFileSync(file, '{"format":2}');
  }
  folder.prune(0, () => false);
  expect([truncated, newer, pinned, viewed, plain].filter(({ path }) => !existsSync(path))).toEqual([plain]);
});

test('a limit is changed without undoing the change of another process, and a damaged one prunes nothing', () => {
  restoreLimits();
  const data = scratchFolder();
  saveLimits(data, { keptSize: '5 GB' });
  Object.assign(limits, DEFAULT_LIMITS);
  saveLimits(data, { nesting: '500' });
  expect(keptSizeNow(data)).toBe(5e9);
  writeFile(data, 'limits/traffic.json', '{"format":1,"kept');
  expect(keptSizeNow(data)).toBe(Infinity);
});

test('six taps stay within the kept size', async () => {
  restoreLimits();
  const home = scratchFolder();
  saveLimits(join(home, 'data'), { keptSize: '10 MB' });
  const print = `for n in 1 2 3 4; do head -c 1000000 /dev/zero | tr '\\0' ' ' >&2; echo . >&2; done`;
  const tap = () => {
    const { child, finished } = startPorthole(['tap', '--', '/bin/sh', '-c', print], { home });
    child.stdin.end();
    return finished;
  };
  await Promise.all(Array.from({ length: 6 }, tap));
  const folder = join(home, 'data', 'captures');
  const sizes = readdirSync(folder).map((name) => statSync(join(folder, name)).size);
  expect(Math.min(...sizes)).toBeGreaterThan(4e6);
  expect([1, 2]).toContain(sizes.length);
});

test('calls that name one capture take turns, so each keeps its own answer', async () => {
  const home = scratchFolder();
  const server = scripted(({ reply }) => ({
    'tools/call': ({ id, params }) => setTimeout(() => reply(id, { content: [], _meta: params.arguments }), 100),
  }));
  const call = (who) =>
    porthole(['call', 'act', '--arg', `who=${who}`, '--capture', 'x', ...commandOf(server)], { home });
  expect((await Promise.all([call('first'), call('second')])).map(({ status }) => status)).toEqual([0, 0]);
  const [, ...entries] = linesOf(join(home, 'x'));
  expect(entries.map(({ n }) => n)).toEqual(entries.map((_, at) => at + 1));
  expect(entries.flatMap((entry) => JSON.stringify(entry).match(/first|second/)?.[0] ?? []).join()).toMatch(
    /^(first,first,second,second|second,second,first,first)$/,
  );
});

test("a killed tap's capture can be added to, and a writer that lost its lock adds nothing", async () => {
  const home = scratchFolder();
  const [file, lock] = [join(home, 'x'), join(home, '.x.porthole-lock')];
  const { child, finished } = startPorthole(['tap', '--capture', file, '--', 'cat'], { home });
  await expect.poll(() => existsSync(file) && statSync(file).size, { timeout: 30_000 }).toBeGreaterThan(0);
  child.kill('SIGKILL');
  await finished;
  // As it is a few seconds later.
  utimesSync(lock, 0, 0);
  symlinkSync(file, join(home, 'link'));
  const writer = await writeCaptureTo(join(home, 'link'), 'next');
  writeFileSync(file, '{"by":"another"}\n', { flag: 'a' });
  writer.writeLine('{"by":"the loser"}');
  writer.close();
  expect([writer.failure, linesOf(file).at(-1)]).toEqual([
    expect.stringContaining('another process'),
    { by: 'another' },
  ]);
  expect(existsSync(lock)).toBe(false);
});

test('four taps added at once all land, and two imports at once save each server once', async () => {
  const home = scratchFolder();
  const file = writeConfig(home, '.mcp.json', FOUR_SERVERS);
  const ended = await Promise.all([
    ...NAMES.map((name) => porthole(['add-tap', '--server', name, '--yes'], { home })),
    porthole(['import', file], { home }),
    porthole(['import', file], { home }),
  ]);
  expect(ended.map(({ status }) => status)).toEqual([0, 0, 0, 0, 0, 0]);
  expect((await readConfigFile({ file })).servers.map(({ tapped }) => tapped)).toEqual([true, true, true, true]);
  expect(readdirSync(join(home, 'data', 'servers'))).toHaveLength(4);
});

test.each([
  ['UTF-8', (text) => Buffer.from(text)],
  ['UTF-16LE', (text) => Buffer.from(text, 'utf16le')],
  ['UTF-16BE', (text) => Buffer.from(text, 'utf16le').swap16()],
])('a config in %s with a byte order mark is tapped and untapped to the same bytes', async (encoding, encode) => {
  const machine = scratchMachine();
  const bytes = encode(`\ufeff${JSON.stringify({ mcpServers: { café: FOUR_SERVERS.a } })}\r\n`);
  const file = writeFile(machine.cwd, 'mcp.json', bytes);
  const server = async () => (await readConfigFile({ file, host: 'vscode' })).servers[0];
  const change = await planTap(await server(), { machine, dataFolder: '/data', programFolder: '/dist' });
  expect(change.shown.notes[0].includes('VS Code is not known to read')).toBe(encoding !== 'UTF-8');
  await change.apply();
  expect([await server(), readFileSync(change.shown.backup)]).toMatchObject([{ name: 'café', tapped: true }, bytes]);
  await (await planUntap(await server(), machine)).apply();
  expect(readFileSync(file)).toEqual(bytes);
});
