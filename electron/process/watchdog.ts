// Ends a server's process group if Porthole is killed. On Windows, Node's job object does the same.
import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

// `read` fails only when the pipe closes without a line, as it does when its writer dies.
// The server's input has closed with it, so the server first gets a moment to leave by itself.
const SCRIPT = 'read line || { sleep 1; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"; }';

/** Returns the function that dismisses it. */
export function postWatchdog(group: number): () => void {
  if (process.platform === 'win32') return () => {};
  const watchdog = spawn('/bin/sh', ['-c', SCRIPT, 'porthole-watchdog', String(group)], {
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` },
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watchdog.on('error', () => {}).unref();
  (watchdog.stdin as Socket).on('error', () => {}).unref();
  return () => void watchdog.stdin.end('\n');
}
