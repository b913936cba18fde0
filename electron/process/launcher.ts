// The one way to start a process and to end all that it started.
import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import type { Duplex, Readable, Writable } from 'node:stream';
import { waitAtMost } from '../base/waiting.ts';
import type { Machine } from '../environment/machine.ts';
import type { Launch } from './launch.ts';
import { ProcessTree } from './process-tree.ts';
import { postWatchdog } from './watchdog.ts';

const CLOSING_PATIENCE = 200;

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** What it took to end a process. */
export interface Shutdown {
  /** Whether it outstayed its time. */
  lingered: boolean;
  /** The signals that it or its descendants had to be sent, if any. */
  means: string | undefined;
}

export interface RunningProcess {
  /** The id to show. */
  pid: number;
  /** What the process with that id was really given: it is shown, and its environment is verified. */
  launch: Launch;
  stdin: Writable;
  /** Node discards what a process wrote if it exits before anything reads, so read these at once. */
  stdout: Readable;
  stderr: Readable;
  exited: Promise<Exit>;
  /** Settles once it has exited and its output has been read to the end. */
  drained: Promise<void>;
  /** What to try, if its last lines on stderr point to the way that it was launched. */
  advise?: (lastLines: string) => string | undefined;
  /** Closes its input, allows it `patience` ms to exit, and ends everything that it started. `hurry` cuts the waits. */
  end: (patience: number, hurry?: AbortSignal) => Promise<Shutdown>;
}

/** `startProcess` is the plain one. Another calls it with a changed launch, and wraps what it gives. */
export type Launcher = (launch: Launch, machine: Machine) => Promise<RunningProcess>;

interface StartOptions {
  /** Descriptors 3 and up: a new pipe, Node's channel for messages, or a descriptor of ours. */
  descriptors?: ('pipe' | 'ipc' | number)[];
  /** For a go-between: the process stays in our process group, and is killed the moment that we are. */
  sharesOurFate?: boolean;
}

export interface StartedProcess extends RunningProcess {
  /** Our ends of `descriptors`, in the same order; null for one that is not a pipe. */
  pipes: (Duplex | null)[];
  /** Of use only with an `ipc` descriptor. */
  channel: Pick<ChildProcess, 'send' | 'on' | 'connected' | 'disconnect'>;
  signal: (name: NodeJS.Signals) => void;
}

export function spawnOptionsFor(
  { cwd, environment }: Launch,
  { platform }: Machine,
  { descriptors = [], sharesOurFate = false }: StartOptions = {},
): SpawnOptions {
  return {
    cwd,
    // Node slips its own NODE_V8_COVERAGE into any environment that does not mention it.
    env: { NODE_V8_COVERAGE: undefined, ...environment.toRecord() },
    stdio: ['pipe', 'pipe', 'pipe', ...descriptors],
    windowsHide: true,
    detached: platform !== 'win32' && !sharesOurFate,
  };
}

export const whenAborted = (signal: AbortSignal): Promise<unknown> =>
  signal.aborted ? Promise.resolve() : once(signal, 'abort');

/** Rejects with the system's own error, `code` included. */
export async function startProcess(
  launch: Launch,
  machine: Machine,
  options: StartOptions = {},
): Promise<StartedProcess> {
  // Only cmd.exe runs the .cmd files that npx and its like are on Windows. cross-spawn would send a Store app there too.
  const needsShell = process.platform === 'win32' && !/\.(exe|com)$/i.test(launch.executable);
  const start = needsShell ? (await import('cross-spawn')).default : spawn;
  const spawnOptions = spawnOptionsFor(launch, machine, options);
  const from = Date.now();
  const child = start(launch.executable, launch.arguments, spawnOptions) as ChildProcessWithoutNullStreams;
  await once(child, 'spawn');
  const { pid = 0, stdin, stdout, stderr } = child;
  // From here on an error is an undelivered signal or a broken pipe. The process is going, and its exit will say why.
  child.on('error', () => {});
  stdin.on('error', () => {});
  const exited = new Promise<Exit>((resolve) => child.once('exit', (code, signal) => resolve({ code, signal })));
  const drained = new Promise<void>((resolve) => child.once('close', () => resolve()));
  const until = exited.then(Date.now);
  const dismissWatchdog = postWatchdog({ pid, from, until }, options.sharesOurFate ? 'process' : 'group');
  // A group keeps its id while any member lives, but a lone process's id may go to a stranger.
  if (options.sharesOurFate) void exited.then(dismissWatchdog);

  /** Listing processes is slow on Windows, so it waits for this sign that a descendant lives on. */
  async function isOutputHeld(): Promise<boolean> {
    await waitAtMost(CLOSING_PATIENCE, drained);
    return !stdout.closed || !stderr.closed;
  }

  async function end(patience: number, hurry = new AbortController().signal): Promise<Shutdown> {
    const tree = new ProcessTree(pid, machine);
    await tree.survey();
    stdin.end();
    await waitAtMost(patience, Promise.race([exited, whenAborted(hurry)]));
    const lingered = child.exitCode === null && child.signalCode === null;
    const leftOrphans = machine.platform === 'win32' && !lingered && (await isOutputHeld());
    const means = await (leftOrphans
      ? tree.endOrphans({ pid, from, until: await until })
      : tree.end(lingered, () => hurry.aborted));
    // taskkill may be missing or forbidden.
    if (lingered && machine.platform === 'win32') child.kill();
    dismissWatchdog();
    return { lingered, means };
  }

  const pipes = child.stdio.slice(3) as (Duplex | null)[];
  return {
    pid,
    launch,
    stdin,
    stdout,
    stderr,
    pipes,
    channel: child,
    exited,
    drained,
    end,
    signal: (name) => void child.kill(name),
  };
}
