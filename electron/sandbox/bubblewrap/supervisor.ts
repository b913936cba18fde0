// Porthole's end of the supervisor: a process in new user, mount, network and process namespaces.
import type { Socket as UdpSocket } from 'node:dgram';
import { readFileSync } from 'node:fs';
import type { Server } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { Failure } from '../../../shared/failure.ts';
import { type Deferred, deferred } from '../../base/waiting.ts';
import { type Machine, VariableMap } from '../../environment/machine.ts';
import { type Exit, type StartedProcess, startProcess } from '../../process/launcher.ts';
import { SYSTEM_PATH, type Tools } from '../tools.ts';
import type { Order, Port, Report } from './messages.ts';

/** Its capabilities count only inside its own namespaces. */
export const OUTER_ARGUMENTS = [
  ['--unshare-user', '--uid', '0', '--gid', '0', '--cap-add', 'ALL', '--unshare-net', '--unshare-pid'],
  ['--die-with-parent', '--dev-bind', '/', '/'],
].flat();

function readProcess(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

const childrenOf = (pid: number): number[] =>
  (readProcess(pid, `task/${pid}/children`).match(/\d+/g) ?? []).map(Number);

export class Supervisor {
  readonly stdin: Duplex;
  readonly stdout: Duplex;
  readonly stderr: Duplex;
  readonly trace: Duplex;
  /** Settles when strace has ended, which it does after the last of the server's processes. */
  readonly ended: Promise<Exit>;
  private readonly prepared = deferred<boolean[]>();
  private readonly openings: Deferred<Server | UdpSocket | undefined>[] = [];
  /** The first process of the namespaces, by the id that it has on this machine. */
  private first = 0;
  private gone = false;

  static async start(tools: Tools, programFolder: string, machine: Machine): Promise<Supervisor> {
    const launch = {
      executable: tools.bwrap,
      arguments: [...OUTER_ARGUMENTS, '--info-fd', '8', process.execPath, join(programFolder, 'supervisor-worker.cjs')],
      cwd: '/',
      environment: VariableMap.from({ PATH: SYSTEM_PATH, ELECTRON_RUN_AS_NODE: '1' }, 'linux'),
    };
    const descriptors = ['ipc', 'pipe', 'pipe', 'pipe', 'pipe', 'pipe'] as const;
    return new Supervisor(await startProcess(launch, machine, { descriptors: [...descriptors] }));
  }

  private constructor(private readonly outer: StartedProcess) {
    let info: Duplex;
    [this.stdin, this.stdout, this.stderr, this.trace, info] = outer.pipes.slice(1) as [
      Duplex,
      Duplex,
      Duplex,
      Duplex,
      Duplex,
    ];
    for (const pipe of outer.pipes) pipe?.on('error', () => {});
    info.on('data', (text) => (this.first ||= Number(/"child-pid": (\d+)/.exec(String(text))?.[1] ?? 0)));
    this.stdin.resume();
    outer.stdout.resume();
    const complaint = outer.stderr.toArray().then(
      (chunks) => chunks.join('').trim(),
      () => '',
    );
    const ended = deferred<Exit>();
    this.ended = ended.promise;
    outer.channel.on('message', (report: Report, socket?: Server | UdpSocket) => {
      if (report.kind === 'prepared') this.prepared.resolve(report.overlaid);
      else if (report.kind === 'opened') this.openings[report.id]?.resolve(socket);
      else ended.resolve({ code: report.code, signal: report.signal });
    });
    this.prepared.promise.catch(() => {});
    void outer.exited.then(async ({ code, signal }) => {
      this.gone = true;
      ended.resolve({ code: null, signal: 'SIGKILL' });
      for (const opening of this.openings) opening.resolve(undefined);
      const reason = (await complaint) || `its supervisor ended with ${signal ?? `status ${code}`}.`;
      this.prepared.reject(new Failure('spawn', `The sandbox could not be set up: ${reason}`));
    });
  }

  /** Gives, for each folder, whether it could be overlaid. */
  prepare(order: Omit<Extract<Order, { kind: 'prepare' }>, 'kind'>): Promise<boolean[]> {
    this.send({ kind: 'prepare', ...order });
    return this.prepared.promise;
  }

  /** Gives nothing if the port is taken. */
  open(port: Port): Promise<Server | UdpSocket | undefined> {
    if (this.gone) return Promise.resolve(undefined);
    const opening = deferred<Server | UdpSocket | undefined>();
    this.send({ kind: 'open', id: this.openings.push(opening) - 1, port });
    return opening.promise;
  }

  send(order: Order): void {
    this.outer.channel.send(order, () => {});
  }

  /** How Porthole reaches a path of the supervisor's. */
  pathTo(path: string): string {
    return `/proc/${this.first}/root${path}`;
  }

  /** The kernel's table of this protocol's sockets in the sandbox. */
  socketTable(protocol: 'tcp' | 'udp'): string {
    return readProcess(this.first, `net/${protocol}`) + readProcess(this.first, `net/${protocol}6`);
  }

  /** How many datagrams have gone to a port of the sandbox at which nothing listened. */
  droppedDatagrams(): number {
    const counters = readProcess(this.first, 'net/snmp') + readProcess(this.first, 'net/snmp6');
    const counts = Array.from(counters.matchAll(/^(?:Udp: \d+|Udp6NoPorts)\s+(\d+)/gm), ([, count]) => Number(count));
    return counts.reduce((sum, count) => sum + count, 0);
  }

  /** The id that this machine knows a process by, from the one that strace gives. */
  machinePid(traced: number | undefined): number {
    const depth = (/^NSpid:.*/m.exec(readProcess(this.first, 'status'))?.[0].match(/\d+/g)?.length ?? 0) - 1;
    const queue = [this.first];
    for (const pid of queue) {
      const ids = /^NSpid:.*/m.exec(readProcess(pid, 'status'))?.[0].match(/\d+/g);
      if (Number(ids?.[depth]) === traced) return pid;
      queue.push(...childrenOf(pid));
    }
    return this.outer.pid;
  }

  /** Ends every process in the namespaces. */
  async stop(): Promise<void> {
    if (this.outer.channel.connected) this.outer.channel.disconnect();
    await this.outer.end(1000);
    await this.outer.exited;
  }
}
