// What every task needs. Tasks run before dependencies exist, so they use only Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));
export const cli = join(root, 'dist', 'porthole.cjs');

/** @param {string} message */
export function announce(message) {
  console.error(`porthole: ${message}`);
}

/** @param {string} message @returns {never} */
export function giveUp(message) {
  announce(message);
  process.exit(1);
}

/**
 * Runs a program with its output shown, and tells whether it succeeded.
 * @param {string} program @param {string[]} args @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(program, args, options) {
  return spawnSync(program, args, { cwd: root, stdio: 'inherit', ...options }).status === 0;
}

/** @param {string[]} args */
export function npm(...args) {
  // On Windows npm is a batch file, which needs a shell; these arguments are all our own.
  return run('npm', args, { shell: process.platform === 'win32' });
}

/** @param {string} program */
export function isOnPath(program) {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)));
}

export function hasDisplay() {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/**
 * Runs a Node script. On Linux it gets a display of its own, so that its windows disturb nobody.
 * @param {string[]} args
 */
export function runWithOwnDisplay(...args) {
  if (process.platform !== 'linux') return run(process.execPath, args);
  // Without -noreset the display restarts when its last window closes, and refuses one that opens just then.
  const display = '--server-args=-screen 0 1700x1200x24 -noreset';
  return run('xvfb-run', ['--auto-servernum', display, process.execPath, ...args], {
    env: { ...process.env, WAYLAND_DISPLAY: undefined },
  });
}
