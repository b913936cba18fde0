// Stands between a host and a stdio server. Bytes are passed on first, and only then shown to the observer.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { waitAtMost } from '../base/waiting.ts';
import { resolveExecutable } from '../environment/executable.ts';
import { currentMachine, type Machine, VariableMap } from '../environment/machine.ts';
import {
  type Exit,
  type Launcher,
  type RunningProcess,
  type StartedProcess,
  startProcess,
} from '../process/launcher.ts';

export type Channel = 'stdin' | 'stdout' | 'stderr';

export interface StdioLaunch {
  command: string;
  arguments: string[];
  cwd: string;
  variables: NodeJS.ProcessEnv;
}

export type Ending = Exit | { error: NodeJS.ErrnoException };

export interface StdioObserver {
  bytes(channel: Channel, chunk: Buffer): void;
  note(title: string, text: string): void;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'] as const;
/** A process that the server left behind may hold its pipes open. */
const LAST_OUTPUT_PATIENCE = 200;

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

const ENDING_SIGNALS = new Set(['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT']);

type Tapped = RunningProcess & Pick<StartedProcess, 'signal'> & { release?: () => Promise<unknown> };

/** No signal reaches into a sandbox, so one that would end the server has the sandbox end it. */
function asTapped(child: RunningProcess): Tapped {
  let ending: Promise<unknown> | undefined;
  const release = (): Promise<unknown> => (ending ??= child.end(0));
  return { ...child, release, signal: (name) => void (ENDING_SIGNALS.has(name) && release()) };
}

/** In the working folder first, as Windows does. Given a missing command, cmd.exe would start and then complain. */
function findOnWindows(command: string, environment: VariableMap, cwd: string, machine: Machine): string {
  const searched = VariableMap.from(environment.toRecord(), machine.platform);
  searched.set('PATH', `.;${environment.get('PATH') ?? ''}`);
  try {
    return resolveExecutable(command, searched, cwd, machine);
  } catch (error) {
    // A script with a #! line has no extension that Windows knows.
    if (existsSync(resolve(cwd, command))) return command;
    throw Object.assign(error as Error, { code: 'ENOENT' });
  }
}

/** Resolves once the server has ended and the host has been handed all that it wrote. */
export async function tapStdio(launch: StdioLaunch, observer: StdioObserver, confined?: Launcher): Promise<Ending> {
  const machine = currentMachine();
  let child: Tapped;
  for (const signal of machine.platform === 'win32' ? [] : SIGNALS) {
    process.on(signal, () => {
      child?.signal(signal);
      observer.note('signal', `The host sent ${signal}.`);
    });
  }
  try {
    const { command, cwd, variables } = launch;
    const environment = VariableMap.from(variables, machine.platform);
    const executable = machine.platform === 'win32' ? findOnWindows(command, environment, cwd, machine) : command;
    const start = { executable, arguments: launch.arguments, cwd, environment };
    child = confined
      ? asTapped(await confined(start, machine))
      : await startProcess(start, machine, { sharesOurFate: true });
  } catch (error) {
    return { error: error as NodeJS.ErrnoException };
  }
  relay(process.stdin, child.stdin, (chunk) => observer.bytes('stdin', chunk));
  process.stdin.on('end', () => observer.note('input closed', "The host closed the server's input."));
  const hurries = (['stdout', 'stderr'] as const).map((channel) =>
    relay(child[channel], process[channel], (chunk) => observer.bytes(channel, chunk)),
  );

  const exit = await child.exited;
  for (const name of SIGNALS) process.removeAllListeners(name);
  for (const hurry of hurries) hurry();
  await child.release?.();
  await waitAtMost(LAST_OUTPUT_PATIENCE, child.drained);
  await Promise.all([flushed(process.stdout), flushed(process.stderr)]);
  return exit;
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
