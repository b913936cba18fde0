// The Windows and macOS branches, run here with the platform passed in.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { dataFolder } from '../../electron/storage/data-folder.ts';
import { prepareLaunch } from '../../electron/process/launch.ts';
import { spawnOptionsFor } from '../../electron/process/launcher.ts';
import { ProcessTree } from '../../electron/process/process-tree.ts';
import { stdioOptions } from '../../shared/options.ts';
import { root } from '../support/paths.js';

const NODE_FOLDER = 'C:\\Program Files\\nodejs';
const windows = {
  platform: 'win32',
  cwd: root,
  variables: { Path: `C:\\empty;"${NODE_FOLDER}"`, PATHEXT: '.EXE;.CMD', SystemRoot: 'D:\\Win' },
};
const files = new Set(['npx', 'npx.cmd', 'node.exe'].map((name) => `${NODE_FOLDER}\\${name}`));
const launch = (command, args) =>
  prepareLaunch(stdioOptions.parse({ command, arguments: args }), windows, (path) =>
    files.has(path) ? 'runnable' : 'absent',
  );

test.each([
  ['npx', 'npx.cmd'],
  ['npx.cmd', 'npx.cmd'],
  [`${NODE_FOLDER}\\node`, 'node.exe'],
])('on Windows %s resolves through PATHEXT, and starts hidden and without a shell option', (command, file) => {
  const prepared = launch(command, ['a b']);
  const spawnOptions = spawnOptionsFor(prepared, windows);
  expect([prepared.executable, spawnOptions.windowsHide, spawnOptions.detached, spawnOptions.shell]).toEqual([
    `${NODE_FOLDER}\\${file}`,
    true,
    false,
    undefined,
  ]);
});

test('a batch file goes through cmd.exe with each argument whole, and cannot take a line break', () => {
  const script = `Object.defineProperty(process, 'platform', { value: 'win32' });
    console.log(JSON.stringify(require('cross-spawn')._parse(process.argv[1], ['my dir', 'a&b'], {})))`;
  const { command, args } = JSON.parse(
    execFileSync(process.execPath, ['-e', script, launch('npx').executable], { cwd: root, env: {} }),
  );
  expect([command, args.at(-1)]).toEqual(['cmd.exe', `""${NODE_FOLDER}\\npx.cmd" "my dir" "a&b""`]);
  expect(() => launch('npx', ['two\nlines'])).toThrow(/^arguments: cannot contain line breaks/);
  expect(launch('node', ['two\nlines']).executable).toContain('node.exe');
});

test('Windows ends the tree with taskkill, and never by an id that may have been reused', async () => {
  const runs = [];
  const tree = new ProcessTree(4242, windows, async (...call) => String(runs.push(call)));
  expect([await tree.end(false, () => false), await tree.end(true, () => false)]).toEqual([undefined, 'taskkill']);
  expect(runs).toEqual([['D:\\Win\\System32\\taskkill.exe', ['/PID', '4242', '/T', '/F']]]);
});

test('macOS finds descendants through ps, and leaves strangers alone', async () => {
  const [server, descendant, stranger] = [0, 1, 2].map(() => spawn('sleep', ['60'], { detached: true }));
  onTestFinished(() => void stranger.kill());
  const row = (child, parent) => (child.signalCode ? '' : ` ${child.pid} Ss ${parent} ${child.pid}\n`);
  const ps = async () => row(server, 1) + row(descendant, server.pid) + row(stranger, 1);
  const tree = new ProcessTree(server.pid, { platform: 'darwin' }, ps);
  const exits = Promise.all([once(server, 'exit'), once(descendant, 'exit')]);
  await tree.survey();
  await tree.end(true, () => false);
  expect((await exits).map(([, signal]) => signal)).toEqual(['SIGTERM', 'SIGTERM']);
  expect(stranger.signalCode).toBeNull();
});

test.each([
  ['linux', { HOME: '/h' }, '/h/.config/Porthole'],
  ['linux', { HOME: '/h', XDG_CONFIG_HOME: '/x' }, '/x/Porthole'],
  ['darwin', { HOME: '/h' }, '/h/Library/Application Support/Porthole'],
  ['win32', { AppData: 'C:\\Roaming' }, 'C:\\Roaming\\Porthole'],
  ['darwin', { PORTHOLE_HOME: 'here' }, '/start/here'],
])('the data folder on %s with %j is %s', (platform, variables, folder) => {
  expect(dataFolder({ platform, variables, cwd: '/start' })).toBe(folder);
});
