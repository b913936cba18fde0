// Ends a server if Porthole is killed. On Windows, Node's job object does the same.
import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

const DUTIES = {
  // The server's input has closed too, so it first gets a moment to leave by itself.
  group: 'sleep 1; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"',
  // Passes on the one signal that cannot be caught.
  process: 'kill -s KILL "$1"',
};

/** Returns the function that dismisses it. */
export function postWatchdog(pid: number, ward: keyof typeof DUTIES): () => void {
  if (process.platform === 'win32') return () => {};
  // `read` fails only when the pipe closes without a line, as it does when its writer dies.
  const script = `read line || { ${DUTIES[ward]}; }`;
  const watchdog = spawn('/bin/sh', ['-c', script, 'porthole-watchdog', String(pid)], {
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` },
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watchdog.on('error', () => {}).unref();
  (watchdog.stdin as Socket).on('error', () => {}).unref();
  return () => void watchdog.stdin.end('\n');
}
