// One launch on Linux. From the outside in: the supervisor, strace, a second bubblewrap, and the server.
import { closeSync, openSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { Failure } from '../../../shared/failure.ts';
import type { Observation } from '../../../shared/observations.ts';
import { waitAtMost } from '../../base/waiting.ts';
import type { Launch } from '../../process/launch.ts';
import { type RunningProcess, type Shutdown, whenAborted } from '../../process/launcher.ts';
import { TERMINATION_GRACE } from '../../process/process-tree.ts';
import type { Confined, Enclosure } from '../enclosure.ts';
import { Gateway } from '../gateway/gateway.ts';
import { isFolder } from '../paths.ts';
import { hiddenProgram } from '../reach.ts';
import { findTools, type Tools } from '../tools.ts';
import { trustVariables } from '../trust.ts';
import { firstPorts, NetworkWatch } from '../watch/network.ts';
import { STRACE_ARGUMENTS } from '../watch/strace.ts';
import { Watcher } from '../watch/watcher.ts';
import { BUNDLE, Layout } from './layout.ts';
import { seccompFilter } from './seccomp.ts';
import { Supervisor } from './supervisor.ts';

/** What a server starts as it exits gets this long to show what it is for. */
const STRAGGLER_PATIENCE = 500;
const INNER_ARGUMENTS = [
  ['--unshare-user', '--unshare-pid', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
  ['--hostname', 'sandbox', '--cap-drop', 'ALL', '--new-session', '--seccomp', '5'],
].flat();
/** strace's records go to its standard error, which the server must not inherit. */
const WITH_OWN_STDERR = ['/bin/sh', '-c', 'unset PWD OLDPWD SHLVL _; exec "$@" 2>&3 3>&-', 'sh'];

const closed = (stream: Readable): Promise<unknown> => new Promise((resolve) => stream.once('close', resolve));

export class ConfinedProcess implements Confined {
  private supervisor: Supervisor | undefined;
  private gateway: Gateway | undefined;
  private network: NetworkWatch | undefined;
  private watcher: Watcher | undefined;
  /** Keeps the scratch space readable after its namespace has gone. */
  private scratch: number | undefined;
  private closing: Promise<void> | undefined;

  constructor(private readonly enclosure: Enclosure) {}

  async start(launch: Launch): Promise<RunningProcess> {
    const { setup, policy, reach, home, folder, cache, decoys } = this.enclosure;
    const { machine, observe, shared = [] } = setup;
    const tools = findTools(machine) as Tools;
    if (!tools.bwrap || !tools.strace) throw new Failure('spawn', 'The sandbox needs bubblewrap and strace.');
    const scratch = join(folder, 'scratch');
    const folders = reach.content.filter(isFolder);
    const ports = firstPorts(policy);
    const supervisor = (this.supervisor = await Supervisor.start(tools, setup.programFolder, machine));
    const preparing = supervisor.prepare({ scratch, folders, ip: tools.ip, ports });
    const attribute = (seen: Observation): void => observe(this.network?.withActor(seen) ?? seen);
    const gateway = (this.gateway = await Gateway.create(policy, machine, attribute));
    const overlaid = await preparing;
    const network = (this.network = new NetworkWatch(supervisor, gateway, observe));
    const opening = network.openFirst(ports);

    this.scratch = openSync(supervisor.pathTo(scratch), 'r');
    const access = `/proc/self/fd/${this.scratch}`;
    const overlays = new Map(folders.flatMap((path, index) => (overlaid[index] ? [[path, `overlays/${index}`]] : [])));
    const { cwd, environment } = launch;
    const plan = { reach, home, cwd, shared, cache, decoys, overlays, authority: gateway.authority };
    const layout = new Layout(plan, scratch, access);
    for (const [name, value] of Object.entries({ ...trustVariables(BUNDLE), PWD: cwd })) environment.set(name, value);
    // In a file, so that no variable acts on the programs outside, or shows in their command lines.
    const args = [
      INNER_ARGUMENTS,
      ['--uid', String(process.getuid?.()), '--gid', String(process.getgid?.()), '--chdir', cwd],
      layout.arguments(),
      [...environment].flatMap(([name, value]) => ['--setenv', name, value]),
    ].flat();
    writeFileSync(join(access, 'arguments'), args.map((argument) => `${argument}\0`).join(''));
    writeFileSync(join(access, 'filter'), seccompFilter());
    const watcher = new Watcher(supervisor.trace, {
      layout,
      network,
      home,
      cwd,
      runtime: [...reach.runtime, ...(reach.program ? [reach.program] : [])],
      shared,
      hiddenProgram: (name) => hiddenProgram(name, launch, reach),
      observe,
    });
    this.watcher = watcher;
    await opening;

    const inner = [tools.bwrap, '--args', '4', '--', launch.executable, ...launch.arguments];
    const command = [tools.strace, ...STRACE_ARGUMENTS, ...WITH_OWN_STDERR, ...inner];
    supervisor.send({ kind: 'start', command, files: [join(scratch, 'arguments'), join(scratch, 'filter')] });
    return this.follow(launch, supervisor, watcher);
  }

  async settle(): Promise<void> {
    if (this.closing) return this.closing;
    await this.watcher?.settle();
    this.checkSpace();
  }

  close(): Promise<void> {
    return (this.closing ??= this.release());
  }

  private async follow(launch: Launch, supervisor: Supervisor, watcher: Watcher): Promise<RunningProcess> {
    const { stdin, stdout, stderr, trace } = supervisor;
    const drained = Promise.all([closed(stdout), closed(stderr)]).then(() => {});
    const over = Promise.all([supervisor.ended, closed(trace)]).then(([exit]) => {
      const wasRunning = watcher.processes.living().includes(watcher.processes.first?.pid ?? 0);
      if (!this.closing && (wasRunning || exit.signal)) {
        watcher.gap('strace ended before the server did, so the server was stopped.');
        void this.close();
      }
      return exit;
    });
    let hasExited = false;
    const exited = Promise.race([watcher.serverExit.promise, over]).finally(() => (hasExited = true));
    await Promise.race([watcher.started.promise, over]);

    const end = async (patience: number, hurry = new AbortController().signal): Promise<Shutdown> => {
      const wait = (ms: number, early: Promise<unknown>): Promise<void> =>
        waitAtMost(ms, Promise.race([early, whenAborted(hurry)]));
      this.gateway?.expectEnd();
      stdin.end();
      await wait(patience, exited);
      const lingered = !hasExited;
      if (!lingered) await wait(STRAGGLER_PATIENCE, over);
      const pids = watcher.processes.living();
      let means: string | undefined;
      if (pids.length > 0 && !this.closing) {
        supervisor.send({ kind: 'terminate', pids });
        await wait(TERMINATION_GRACE, over);
        means = watcher.processes.living().length > 0 ? 'SIGTERM, then SIGKILL' : 'SIGTERM';
      }
      await this.close();
      return { lingered, means };
    };
    const pid = supervisor.machinePid(watcher.processes.first?.pid);
    return { pid, launch, stdin, stdout, stderr, exited, drained, end };
  }

  private checkSpace(): void {
    if (this.scratch === undefined) return;
    const places = [`/proc/self/fd/${this.scratch}`, this.enclosure.cache].map((path) => statfsSync(path));
    if (places.some(({ bavail, files, ffree }) => bavail === 0 || (files > 0 && ffree === 0)))
      this.watcher?.gap('The scratch space is full, so some writes failed.', 'files');
  }

  private async release(): Promise<void> {
    await this.supervisor?.stop();
    await this.watcher?.settle(true);
    this.checkSpace();
    this.watcher?.close();
    this.network?.close();
    await this.gateway?.close();
    if (this.scratch !== undefined) closeSync(this.scratch);
    this.scratch = undefined;
  }
}
