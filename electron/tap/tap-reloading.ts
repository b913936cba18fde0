// A tap whose server is started again on each save, while its host stays connected.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { DEFAULTS } from '../../shared/defaults.ts';
import { messageOf } from '../../shared/failure.ts';
import { unlessAborted, waitAtMost } from '../base/waiting.ts';
import { currentMachine, VariableMap } from '../environment/machine.ts';
import { type Exit, type Launcher, type RunningProcess, startProcess, whenAborted } from '../process/launcher.ts';
import type { Sources } from '../reload/project.ts';
import { type Cause, type Reloader, ReloadLoop } from '../reload/reload-loop.ts';
import { HostSession } from './host-session.ts';
import type { StdioLaunch, StdioObserver } from './tap-stdio.ts';

/** What the server writes on starting is written by then. */
const START_SPAN = 1000;
/** The host's requests wait meanwhile. A server that outstays this is sent SIGTERM, as its host would do. */
const EXIT_PATIENCE = 500;
const LAST_OUTPUT_PATIENCE = 200;

interface Setup extends Pick<Reloader, 'onTrouble' | 'onOwnFile'> {
  sources: Sources;
  /** It is shown the host's side of the conversation. */
  observer: StdioObserver;
  launcher?: Launcher;
  interrupted: AbortSignal;
}

/** Resolves once the host has left, or the tap has been interrupted, with how the last server ended. */
export async function tapReloading(launch: StdioLaunch, setup: Setup): Promise<Exit | undefined> {
  const { sources, observer, launcher = startProcess, onTrouble, onOwnFile } = setup;
  const machine = currentMachine();
  const environment = VariableMap.from(launch.variables, machine.platform);
  const session = new HostSession((line) => {
    process.stdout.write(`${line}\n`);
    observer.bytes('stdout', Buffer.from(`${line}\n`));
  });
  let current: RunningProcess | undefined;

  function lose(why: string): void {
    observer.note('server down', why);
    session.lose(why);
    session.release();
  }

  async function start(cause: Cause | undefined, signal: AbortSignal): Promise<void> {
    if (cause) observer.note('reload', cause.sentence);
    // While the build runs, and if it fails, the old server goes on answering.
    await loop.prepare(cause, { machine }, signal);
    session.hold();
    const old = current;
    current = undefined;
    session.lose('The server was reloaded before it answered.');
    await old?.end(EXIT_PATIENCE);
    signal.throwIfAborted();
    const endSpan = loop.authorship.begin('server');
    setTimeout(endSpan, START_SPAN).unref();
    const child = (current = await launcher(
      { executable: launch.command, arguments: launch.arguments, cwd: launch.cwd, environment },
      machine,
    ));
    createInterface({ input: child.stdout, crlfDelay: Infinity }).on('line', (line) => {
      endSpan();
      if (child === current) session.fromServer(line);
    });
    child.stderr.on('data', (chunk: Buffer) => {
      process.stderr.write(chunk);
      observer.bytes('stderr', chunk);
    });
    const gone = child.exited.then(async ({ code, signal: endedBy }) => {
      await waitAtMost(LAST_OUTPUT_PATIENCE, child.drained);
      const how = endedBy ? `was ended by ${endedBy}` : `exited with code ${code}`;
      if (child === current) lose(`The server ${how}. Porthole starts it again on the next save.`);
    });
    await unlessAborted(Promise.race([session.attach((line) => child.stdin.write(`${line}\n`)), gone]), signal);
    session.release();
  }

  const attempt = (cause: Cause | undefined, signal: AbortSignal): Promise<void> =>
    start(cause, signal).catch((error: unknown) => {
      if (signal.aborted) return;
      onTrouble(error);
      if (current) observer.note('reload failed', messageOf(error));
      else lose('The server could not be built or started. Porthole tries again on the next save.');
      session.release();
    });

  const loop = new ReloadLoop(sources, { reload: attempt, onTrouble, onOwnFile });
  const host = createInterface({ input: process.stdin, crlfDelay: Infinity }).on('line', (line) => {
    observer.bytes('stdin', Buffer.from(`${line}\n`));
    session.fromHost(line);
  });
  const started = loop.ready.then(() => loop.enqueue((signal) => attempt(undefined, signal)));
  await Promise.race([once(host, 'close').then(() => started), whenAborted(setup.interrupted)]);
  await loop.close();
  await current?.end(DEFAULTS.shutdownTimeout, setup.interrupted);
  if (current) await waitAtMost(LAST_OUTPUT_PATIENCE, current.drained);
  const last = current;
  current = undefined;
  await new Promise((resolve) => process.stdout.write('', resolve));
  return last?.exited;
}
