// Ends a server, or removes a folder, if Porthole is killed.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { enlist, tellWatchdog } from './windows-watchdog.ts';

const DUTIES = {
  // The server's input has closed too, so it first gets a moment to leave by itself.
  group: 'sleep 1; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"',
  // Passes on the one signal that cannot be caught.
  process: 'kill -s KILL "$1"',
};

// A server may have taken away its own right to a folder, and may go on writing until its own watchdog has ended it.
const REMOVAL = 'remove() { chmod -R u+rwx "$1"; rm -rf "$1"; }; read line || { remove "$1"; sleep 3; }; remove "$1"';

/** In `script`, `read` fails only when the pipe closes without a line, as it does when its writer dies. */
function post(script: string, ward: string): ChildProcess {
  const watchdog = spawn('/bin/sh', ['-c', script, 'porthole-watchdog', ward], {
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` },
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watchdog.on('error', () => {}).unref();
  (watchdog.stdin as Socket).on('error', () => {}).unref();
  return watchdog;
}

interface Watched {
  pid: number;
  /** The times of its start and its exit. */
  from: number;
  until: Promise<number>;
}

/** Returns the function that dismisses it. */
export function postWatchdog({ pid, from, until }: Watched, duty: keyof typeof DUTIES): () => void {
  if (process.platform === 'win32') {
    // Node's job object ends the process itself.
    if (duty === 'process') return () => {};
    const ward = { pid, from };
    void until.then((time) => {
      Object.assign(ward, { until: time });
      tellWatchdog();
    });
    return enlist(ward);
  }
  const watchdog = post(`read line || { ${DUTIES[duty]}; }`, String(pid));
  return () => void watchdog.stdin?.end('\n');
}

/** Returns the function that removes the folder now. */
export function guardFolder(folder: string): () => Promise<unknown> {
  if (process.platform === 'win32') {
    const dismiss = enlist({ folder });
    return () => rm(folder, { recursive: true, force: true, maxRetries: 5 }).then(dismiss);
  }
  const watchdog = post(REMOVAL, folder);
  const removed = once(watchdog, 'exit').catch(() => {});
  return () => {
    watchdog.ref();
    watchdog.stdin?.end('\n');
    return removed;
  };
}
