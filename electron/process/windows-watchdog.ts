// Keeps one watchdog process told of all that it must clear up if Porthole is killed.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A server's process, which has no `until` while it lives, or a folder. */
export type Ward = { pid: number; from: number; until?: number } | { folder: string };

const wards = new Set<Ward>();
let input: Socket | undefined;

function startWatchdog(): Socket | undefined {
  // The bundler puts this code either beside the workers or in a folder of chunks.
  const here = dirname(fileURLToPath(import.meta.url));
  const script = [here, dirname(here)].map((folder) => join(folder, 'watchdog-worker.cjs')).find(existsSync);
  if (!script) return undefined;
  const watchdog = spawn(process.execPath, [script], {
    env: { ELECTRON_RUN_AS_NODE: '1' },
    // Windows cannot remove a folder that a process is in.
    cwd: dirname(process.execPath),
    // Out of the job object, which would end it together with us.
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watchdog.on('error', () => {}).unref();
  return (watchdog.stdin as Socket).on('error', () => {}).unref();
}

export function tellWatchdog(): void {
  input ??= startWatchdog();
  input?.write(`${JSON.stringify([...wards])}\n`);
}

/** Returns the function that takes it off the list. */
export function enlist(ward: Ward): () => void {
  wards.add(ward);
  tellWatchdog();
  return () => {
    wards.delete(ward);
    tellWatchdog();
  };
}
