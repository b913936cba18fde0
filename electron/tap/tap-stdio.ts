// Stands between a host and a stdio server. Bytes are passed on first, and only then shown to the observer.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { waitAtMost } from '../base/waiting.ts';

export type Channel = 'stdin' | 'stdout' | 'stderr';

export interface StdioLaunch {
  command: string;
  arguments: string[];
  cwd: string;
  variables: NodeJS.ProcessEnv;
}

export type Ending = { code: number | null; signal: NodeJS.Signals | null } | { error: NodeJS.ErrnoException };

export interface StdioObserver {
  bytes(channel: Channel, chunk: Buffer): void;
  note(title: string, text: string): void;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'] as const;
/** A process that the server left behind may hold its pipes open. */
const LAST_OUTPUT_PATIENCE = 200;

/** SIGKILL cannot be caught and passed on, so a shell does it once the tap's pipe closes. Returns its dismissal. */
function passOnKill(pid: number): () => void {
  const shell = spawn('/bin/sh', ['-c', 'read line || kill -s KILL "$1"', 'porthole-tap', String(pid)], {
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  shell.on('error', () => {}).unref();
  (shell.stdin as Socket).on('error', () => {}).unref();
  return () => void shell.stdin.end('\n');
}

/** Returns the function after which `from` is read without waiting for `to`. */
function relay(from: Readable, to: Writable, observe: (chunk: Buffer) => void): () => void {
  let patient = true;
  from.on('data', (chunk: Buffer) => {
    if (!to.write(chunk) && patient) from.pause();
    observe(chunk);
  });
  from.on('end', () => to.end()).on('error', () => to.end());
  to.on('drain', () => from.resume()).on('error', () => from.destroy());
  return () => {
    patient = false;
    from.resume();
  };
}

const flushed = (stream: Writable): Promise<unknown> =>
  stream.writableEnded
    ? finished(stream, { readable: false }).catch(() => {})
    : new Promise((resolve) => stream.write('', resolve));

/** Resolves once the server has ended and the host has been handed all that it wrote. */
export async function tapStdio(launch: StdioLaunch, observer: StdioObserver): Promise<Ending> {
  const windows = process.platform === 'win32';
  // Only cmd.exe runs the .cmd files that npx and its like are on Windows.
  const start = windows ? (await import('cross-spawn')).default : spawn;
  let child: ChildProcessWithoutNullStreams;
  for (const signal of windows ? [] : SIGNALS) {
    process.on(signal, () => {
      child?.kill(signal);
      observer.note('signal', `The host sent ${signal}.`);
    });
  }
  try {
    const options = { cwd: launch.cwd, env: launch.variables, windowsHide: true };
    child = start(launch.command, launch.arguments, options) as ChildProcessWithoutNullStreams;
    await once(child, 'spawn');
  } catch (error) {
    return { error: error as NodeJS.ErrnoException };
  }
  const [exited, closed] = [once(child, 'exit'), once(child, 'close').catch(() => {})];
  relay(process.stdin, child.stdin, (chunk) => observer.bytes('stdin', chunk));
  process.stdin.on('end', () => observer.note('input closed', "The host closed the server's input."));
  const hurries = (['stdout', 'stderr'] as const).map((channel) =>
    relay(child[channel], process[channel], (chunk) => observer.bytes(channel, chunk)),
  );
  const dismiss = windows || child.pid === undefined ? undefined : passOnKill(child.pid);

  const [code, signal] = (await exited.catch(() => [1, null])) as [number | null, NodeJS.Signals | null];
  dismiss?.();
  for (const name of SIGNALS) process.removeAllListeners(name);
  for (const hurry of hurries) hurry();
  await waitAtMost(LAST_OUTPUT_PATIENCE, closed);
  await Promise.all([flushed(process.stdout), flushed(process.stderr)]);
  return { code, signal };
}

/** Ends this process as the server ended, or gives the status to exit with. A failed start gives a shell's status. */
export function endLike(ending: Ending): number {
  if ('error' in ending) return ending.error.code === 'ENOENT' ? 127 : 126;
  if (!ending.signal) return ending.code ?? 1;
  // Taking the last listener off restores the default action, also for the signals that Node ignores.
  if (ending.signal !== 'SIGKILL') process.on(ending.signal, () => {}).removeAllListeners(ending.signal);
  process.kill(process.pid, ending.signal);
  return 1;
}
