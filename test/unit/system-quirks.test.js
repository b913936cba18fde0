// What Windows, macOS and Ubuntu do differently, played here by a stand-in for the system call or program.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { settingsFor } from '../../build/package/settings.js';
import { lacksGraphicsLibraries } from '../../electron/app/graphics.ts';
import { ownArguments } from '../../electron/app/opening.ts';
import { retryWhileHeld } from '../../electron/base/whole-files.ts';
import { Capture } from '../../electron/capture/capture.ts';
import { explainCrash, runtimeArguments } from '../../electron/cli/runtime.ts';
import { resolveExecutable } from '../../electron/environment/executable.ts';
import { currentMachine, VariableMap } from '../../electron/environment/machine.ts';
import { endOrphans } from '../../electron/process/windows-orphans.ts';
import { TapWatcher } from '../../electron/tap/tap-watcher.ts';
import { powerShellCommand } from '../../shared/powershell.ts';
import { scratchFolder, writeFile } from '../support/scratch.js';

beforeEach(() => {
  const silentWatcher = { on: () => silentWatcher, close() {} };
  const spies = [vi.spyOn(fs, 'statSync'), vi.spyOn(fs, 'watch').mockReturnValue(silentWatcher)];
  syncBuiltinESMExports();
  return () => {
    for (const spy of spies) spy.mockRestore();
    syncBuiltinESMExports();
  };
});

const failing = (code) => () => {
  throw Object.assign(new Error(code), { code });
};
const HEADER = `${JSON.stringify({ porthole: 'capture', format: 1, name: 'shop', pid: process.ppid })}\n`;

test("a Store app's alias is found though it cannot be looked into", () => {
  const alias = writeFile(scratchFolder(), 'python.exe', '', 0o755);
  const find = (path) => {
    fs.statSync.mockImplementationOnce(failing('EACCES'));
    return resolveExecutable(path, new VariableMap(process.platform), '.', currentMachine());
  };
  expect(find(alias)).toBe(alias);
  expect(() => find(alias.replace('python', 'absent'))).toThrow('was not found');
});

test('a capture is followed though the system reports no write', async () => {
  const path = writeFile(scratchFolder(), 'c.jsonl', HEADER);
  const capture = await Capture.open(path);
  onTestFinished(() => capture.close());
  capture.follow();
  await new Promise(setImmediate);
  fs.appendFileSync(path, '{"n":1,"t":0,"kind":"stderr","text":"late"}\n');
  await expect.poll(() => capture.index.count).toBe(1);
});

test('a tap is noticed though the system reports only that its empty file was made', async () => {
  const folder = scratchFolder();
  const watcher = new TapWatcher(folder, { list: () => [], addFile: () => 'id' }, () => {});
  onTestFinished(watcher.start());
  const path = writeFile(folder, 'captures/a.tap.jsonl', '');
  fs.watch.mock.lastCall.at(-1)('rename', 'a.tap.jsonl');
  fs.appendFileSync(path, HEADER);
  await expect.poll(() => watcher.taps).toEqual([{ captureId: 'id', name: 'shop' }]);
});

test.each([
  ['win32', 'EPERM', 3],
  ['win32', 'EBUSY', 3],
  ['win32', 'ENOSPC', 1],
  ['linux', 'EPERM', 1],
])('on %s a rename that fails twice with %s is tried %i times', (platform, code, tries) => {
  const rename = vi.fn().mockImplementationOnce(failing(code)).mockImplementationOnce(failing(code));
  if (tries === 1) expect(() => retryWhileHeld(rename, platform)).toThrow(code);
  else retryWhileHeld(rename, platform);
  expect(rename).toHaveBeenCalledTimes(tries);
});

test('the orphans of a dead launcher are ended, but no child of an earlier or later owner of an id', async () => {
  const at = (second) => `2026-03-01T12:00:${second}.1234567+01:00`;
  const table = [
    '0 0 ',
    `30 20 ${at(12)}`,
    `20 10 ${at(11)}`,
    `40 10 ${at('05')}`,
    `50 10 ${at(25)}`,
    `51 50 ${at(26)}`,
    `60 20 ${at('06')}`,
    `70 30 ${at(40)}`,
  ];
  const run = vi.fn(async () => table.join('\r\n'));
  const root = { pid: 10, from: Date.parse(at(10)), until: Date.parse(at(20)) };
  const machine = { platform: 'win32', variables: { SystemRoot: 'D:\\Win' } };
  expect(await endOrphans([root], machine, run)).toBe(true);
  expect(run.mock.lastCall.flat().join(' ')).toBe('D:\\Win\\System32\\taskkill.exe /F /PID 20 /PID 30 /PID 70');
  expect(await endOrphans([{ ...root, pid: 99 }], machine, run)).toBe(false);
});

test("Porthole's words reach the app after dashes, where Chromium leaves them alone", () => {
  const args = ['open', '--url', 'https://shop.test/mcp', '--header', 'A: b', '--', 'x'];
  const argv = runtimeArguments(['C:\\porthole'], args, false);
  expect([argv.slice(0, 3), ownArguments(['electron', ...argv])]).toEqual([['C:\\porthole', '--', 'open'], args]);
});

test("where AppArmor restricts namespaces, the app's crash comes with the command that allows them", () => {
  const explain = (signal, restricted) => explainCrash('/my apps/electron', signal, () => restricted)?.details.hint;
  expect(explain('SIGTRAP', true)).toContain(
    'profile porthole-runtime "/my apps/electron" flags=(unconfined) { userns, }',
  );
  expect([explain('SIGTRAP', false), explain('SIGKILL', true)]).toEqual([undefined, undefined]);
});

test.each([
  ['linux', '41.1.0', false, true],
  ['linux', '41.1.0', true, false],
  ['linux', '44.0.0', false, false],
  ['darwin', '41.1.0', false, false],
])('on %s with Electron %s and libEGL %s, that the GPU is off is %s', (platform, version, hasLibrary, off) => {
  const folder = scratchFolder();
  if (hasLibrary) writeFile(folder, 'libEGL.so', '');
  expect(lacksGraphicsLibraries(platform, version, join(folder, 'electron'))).toBe(off);
});

test('the unsigned app for macOS does not encrypt cookies', () => {
  const encrypts = (platform) => settingsFor(platform).electronFuses.enableCookieEncryption;
  expect(['darwin', 'win32', 'linux'].map(encrypts)).toEqual([false, true, true]);
});

test.each([
  [['a', '--', "it's $(x) ’"], [], "a '--' 'it''s $(x) ’’'"],
  [['a', 'https://h/?b=%C3%A9&c'], [], "a 'https://h/?b=%C3%A9&c '"],
  [['a', '-'], ['{"b":"c & d"}'], `'{"b":"c & d"}' |\n  a -`],
  [['a'], ['é'], "$OutputEncoding = [Text.UTF8Encoding]::new(); 'é' |\n  a"],
])('PowerShell is given %j and the input %j as text', (words, input, command) => {
  expect(powerShellCommand(words, input)).toBe(command);
});

test.each(['a&calc', 'say "hi"', '%PATH%', ''])('the word %j is refused, since PowerShell could change it', (word) => {
  expect(() => powerShellCommand(['porthole', word])).toThrow('cannot pass');
});
