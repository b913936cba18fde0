// Turns strace's output into observations, as it arrives.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { messageOf } from '../../../shared/failure.ts';
import type { Observation, ObservationOf } from '../../../shared/observations.ts';
import { LineSplitter } from '../../base/line-splitter.ts';
import { deferred, pipesRead } from '../../base/waiting.ts';
import type { Exit } from '../../process/launcher.ts';
import type { Layout } from '../bubblewrap/layout.ts';
import { isWithin, withTilde } from '../paths.ts';
import { FailedStarts, type StartScene } from './failed-starts.ts';
import { FailedWrites, failsOnlyInSandbox } from './failed-writes.ts';
import type { Actor, NetworkWatch } from './network.ts';
import { isRuntimeRead, isRuntimeWrite } from './noise.ts';
import { Processes, type TracedProcess } from './processes.ts';
import { type Call, pathIn, stringsIn, TraceParser, type TraceReader } from './strace.ts';
import { WrittenFiles } from './written-files.ts';

const LONGEST_LINE = 32 * 1024 * 1024;
const MOST_OBSERVATIONS = 100_000;
const MOST_GAPS = 20;
const CLONES = new Set(['clone', 'fork', 'vfork']);

type Watched = ObservationOf<'gap'>['watcher'];

export interface Scene extends StartScene {
  layout: Pick<Layout, 'locate' | 'decoyPaths'>;
  network: Pick<NetworkWatch, 'connecting' | 'connected' | 'sent' | 'settle'>;
  /** What is read in these is noise. */
  runtime: string[];
  /** Porthole's own folders, in which nothing is reported. */
  shared: string[];
  observe: (seen: Observation) => void;
}

export class Watcher implements TraceReader {
  readonly processes = new Processes();
  /** Settles once the server's program has been loaded, or has failed to be. */
  readonly started = deferred();
  readonly serverExit = deferred<Exit>();
  private readonly parser = new TraceParser(this);
  private readonly written: WrittenFiles;
  private readonly failedStarts: FailedStarts;
  private readonly failedWrites: FailedWrites;
  /** A file is reported once for each step, and noise once in all. */
  private readonly reported = { noise: new Set<string>(), step: new Set<string>() };
  /** Threads that were heard from, or ended, before the call that made them returned. */
  private readonly early = new Set<number>();
  /** The last clone whose child strace could not name. */
  private unclaimed: { call: Call; parent: TracedProcess } | undefined;
  private readonly writtenPaths = new Set<string>();
  private readonly gaps = new Set<string>();
  private count = 0;

  constructor(
    trace: Readable,
    private readonly scene: Scene,
  ) {
    this.written = new WrittenFiles(scene.layout, scene.observe, (reason, slight) => this.gap(reason, 'files', slight));
    this.failedWrites = new FailedWrites(scene.observe, (reason) => this.gap(reason, 'files', true));
    this.failedStarts = new FailedStarts(
      scene,
      (start) => this.admits('programs') && scene.observe(start),
      (reason) => this.gap(reason, 'programs', true),
    );
    const lines = new LineSplitter(
      (line) => this.parser.read(line),
      LONGEST_LINE,
      () => this.gap('A system call was too long to read.'),
    );
    trace.setEncoding('latin1').on('data', (chunk: string) => {
      try {
        lines.push(chunk);
        if (lines.unfinished.length < 2000) this.parser.peek(lines.unfinished);
      } catch (error) {
        this.gap(`Some of strace's output was lost: ${messageOf(error)}`);
      }
    });
  }

  /** strace writes a call's line before it lets the process go on, so all that has happened is in the pipe. */
  async settle(isLast = false): Promise<void> {
    await pipesRead();
    await this.scene.network.settle(isLast);
    if (isLast) this.failedStarts.endAll();
    this.written.look();
    this.failedWrites.report();
    this.reported.step.clear();
  }

  close(): void {
    this.written.close();
  }

  /** Of all three watchers, unless one is named. */
  gap(reason: string, only?: Watched, slight?: boolean): void {
    if (this.gaps.has(reason) || (only && this.gaps.size >= MOST_GAPS)) return;
    this.gaps.add(reason);
    for (const watcher of only ? [only] : (['files', 'network', 'programs'] as const))
      this.scene.observe({ kind: 'gap', watcher, reason, slight, at: Date.now() });
  }

  entered(call: Call): void {
    // Before this, bubblewrap was building the sandbox.
    if (!this.processes.first && call.name === 'execve') this.processes.begin(call.tid);
    if (!this.processes.first || this.isBubblewrapTidying(call)) return;
    const traced = this.processOf(call);
    if (call.name === 'connect')
      this.scene.network.connecting(call, actorOf(traced, call), this.processes.isAnotherStarting(traced, call.at));
  }

  returned(call: Call, result: string): void {
    const traced = this.processes.get(call.tid);
    if (!traced) return;
    const { name } = call;
    if (/ENOSPC|EDQUOT/.test(result)) this.gap('The scratch space is full, so some writes failed.', 'files');
    if (/^(open|creat)/.test(name)) this.opened(call, result, traced);
    else if (name.startsWith('exec')) this.executed(call, result, traced);
    else if (CLONES.has(name)) this.cloned(call, result, traced);
    else if (name === 'connect') this.scene.network.connected(call, result, actorOf(traced, call));
    else if (name.startsWith('send')) this.scene.network.sent(call, result, actorOf(traced, call));
    else if (/^(rename|link)/.test(name)) this.renamed(call, result, traced);
    else if (name.startsWith('unlink')) this.deleted(call, result, traced);
  }

  exited(tid: number, how: string): void {
    const [, code, signal] = /exited with (\d+)|killed by (\w+)/.exec(how) ?? [];
    // A thread that runs a new program takes over its process's id.
    const superseded = /superseded by execve in pid (\d+)/.exec(how)?.[1];
    if (superseded) this.processes.ended(Number(superseded));
    if (!code && !signal) return;
    this.failedStarts.end(tid);
    if (!this.processes.get(tid)) this.early.add(tid);
    this.processes.ended(tid);
    if (tid === this.processes.first?.pid)
      this.serverExit.resolve({ code: code ? Number(code) : null, signal: (signal as NodeJS.Signals) ?? null });
  }

  complained(line: string): void {
    // It says this, and goes on, when a process is killed in the middle of a call.
    if (!/No such process|^\)? *= \?|<detached/.test(line)) this.gap(`strace reported: ${line.slice(0, 200)}`);
  }

  /** Its own two processes list their descriptors to close them, on a busy machine only once the server runs. */
  private isBubblewrapTidying({ tid, name, arguments: args }: Call): boolean {
    return name === 'openat' && !this.processes.get(tid) && stringsIn(args)[0] === 'self/fd';
  }

  private processOf({ tid, at }: Call): TracedProcess {
    const known = this.processes.get(tid);
    if (known) return known;
    const clone = [...this.parser.pending.values()].findLast(({ name }) => CLONES.has(name)) ?? this.unclaimed?.call;
    const parent = (clone && this.processes.get(clone.tid)) ??
      this.unclaimed?.parent ?? { pid: tid, program: '', role: 'server', programs: 0 };
    this.early.add(tid);
    this.processes.cloned(parent, tid, clone?.arguments.includes('CLONE_THREAD') ?? false, at);
    return this.processes.get(tid) ?? parent;
  }

  private cloned(call: Call, result: string, parent: TracedProcess): void {
    const tid = Number(/\/\* (\d+) in strace/.exec(result)?.[1]);
    if (!tid) this.unclaimed = { call, parent };
    else if (!this.early.delete(tid))
      this.processes.cloned(parent, tid, call.arguments.includes('CLONE_THREAD'), call.at);
  }

  private executed(call: Call, result: string, traced: TracedProcess): void {
    if (traced === this.processes.first) this.started.resolve();
    const [named, ...args] = stringsIn(call.arguments);
    const path = named || (pathIn(call.arguments) ?? '');
    const start = { ...actorOf(traced, call), kind: 'program' as const, path, arguments: args.slice(1), noise: false };
    if (!result.startsWith('0')) {
      // A file that is no binary is handed to a shell next.
      if (traced.role === 'server' && !result.includes('ENOEXEC'))
        this.failedStarts.failed(traced.pid, start, result.includes('ENOENT'));
      return;
    }
    this.failedStarts.succeeded(traced.pid, path, start.arguments);
    const noise = this.processes.executed(traced, path, args);
    const shown = withTilde(path, this.scene.home);
    if (call.arguments.includes('...')) this.gap(`The arguments of ${shown} were too long to read.`, 'programs');
    if (this.admits('programs'))
      this.scene.observe({
        ...actorOf(traced, call),
        byLauncher: start.byLauncher,
        kind: 'program',
        path: shown,
        arguments: start.arguments,
        noise,
      });
  }

  private opened(call: Call, result: string, traced: TracedProcess): void {
    const flags = call.name === 'creat' ? 'O_WRONLY|O_CREAT' : call.arguments;
    const found = /^\d/.test(result);
    const path = pathIn(result) ?? this.pathsOf(call)[0] ?? '';
    // A descriptor of a pipe or a socket, opened again through /proc or /dev.
    if (!path.startsWith('/') || flags.includes('O_PATH')) return;
    const writes = /O_WRONLY|O_RDWR/.test(flags);
    const reads = !writes || (flags.includes('O_RDWR') && this.scene.layout.decoyPaths.has(path));
    if (reads) this.noteRead(path, found, flags.includes('O_DIRECTORY'), call, traced);
    if (!writes) return;
    if (found) this.noteWrite(path, call, traced);
    else this.noteFailedWrite(path, call, traced, failsOnlyInSandbox(path, result, flags.includes('O_CREAT')));
  }

  /** Under another name, a decoy file could be read without its own ever being opened. */
  private renamed(call: Call, result: string, traced: TracedProcess): void {
    const [from = '', to = ''] = this.pathsOf(call);
    // No gap: the text was read under its first name.
    if (!result.startsWith('0')) return this.noteFailedWrite(to, call, traced, false);
    const { decoyPaths } = this.scene.layout;
    for (const path of [...decoyPaths].filter((decoy) => isWithin(decoy, from))) {
      this.noteRead(path, true, false, call, traced);
      decoyPaths.add(to + path.slice(from.length));
    }
    this.noteWrite(to, call, traced, from);
  }

  /** Only a file that is on the machine counts: any other is one that the server made. */
  private deleted(call: Call, result: string, traced: TracedProcess): void {
    const { home, shared, observe } = this.scene;
    const [path = ''] = this.pathsOf(call);
    // Some programs try this on a folder before they remove it as one.
    if (result.includes('EISDIR')) return;
    if (call.arguments.includes('AT_REMOVEDIR') || shared.some((folder) => isWithin(path, folder))) return;
    if (this.writtenPaths.has(path) || !existsSync(path) || !this.admits('files')) return;
    const noise = traced.role !== 'server' || isRuntimeWrite(path);
    const failed = !result.startsWith('0') || undefined;
    observe({ ...actorOf(traced, call), kind: 'write', path: withTilde(path, home), deletes: true, failed, noise });
  }

  private pathsOf({ arguments: args }: Call): string[] {
    return Array.from(args.matchAll(/(\w+<[^>]*>, )?("[^"]*")/g), ([, folder = '', name = '']) =>
      resolve(pathIn(folder) ?? this.scene.cwd, stringsIn(name)[0] ?? ''),
    );
  }

  private noteRead(path: string, found: boolean, isFolder: boolean, call: Call, traced: TracedProcess): void {
    const { layout, home, runtime, shared } = this.scene;
    if (shared.some((folder) => isWithin(path, folder))) return;
    const credentials = layout.decoyPaths.has(path);
    // Python lists each folder that it imports from.
    const isImport = isFolder && /python[\d.]*$/.test(traced.program) && !path.startsWith(`${home}/.`) && path !== home;
    const noise = !credentials && (traced.role !== 'server' || isImport || isRuntimeRead(path, runtime));
    const reported = noise ? this.reported.noise : this.reported.step;
    const key = noise ? path : `${traced.pid} ${found} ${path}`;
    if (reported.has(key) || (noise ? reported.size >= MOST_OBSERVATIONS : !this.admits('files'))) return;
    reported.add(key);
    this.scene.observe({
      ...actorOf(traced, call),
      kind: 'read',
      path: withTilde(path, home),
      found,
      credentials,
      noise,
    });
  }

  private noteWrite(path: string, call: Call, traced: TracedProcess, from?: string): void {
    const write = this.writeOf(path, call, traced);
    if (!write) return;
    this.writtenPaths.add(path);
    this.failedWrites.succeeded(write);
    // A launcher unpacks thousands of files, and Python compiles as many.
    if (traced.role !== 'server' || /\/__pycache__\/.*\.pyc(\.\d+)?$/.test(path)) this.scene.observe(write);
    else this.written.hold(path, write, from);
  }

  private noteFailedWrite(path: string, call: Call, traced: TracedProcess, isSandboxToBlame: boolean): void {
    const write = this.writeOf(path, call, traced);
    if (write) this.failedWrites.failed(write, isSandboxToBlame);
  }

  /** Undefined for one that is not reported. */
  private writeOf(path: string, call: Call, traced: TracedProcess): ObservationOf<'write'> | undefined {
    const { home, shared } = this.scene;
    const isDevice = /^\/(dev\/(?!shm\/)|proc\/)/.test(path);
    if (isDevice || shared.some((folder) => isWithin(path, folder)) || !this.admits('files')) return undefined;
    const noise = traced.role !== 'server' || isRuntimeWrite(path);
    return { ...actorOf(traced, call), kind: 'write', path: withTilde(path, home), noise };
  }

  private admits(watcher: Watched): boolean {
    if (++this.count <= MOST_OBSERVATIONS) return true;
    this.gap(`More than ${MOST_OBSERVATIONS} files and programs were seen. The rest were not recorded.`, watcher);
    return false;
  }
}

function actorOf({ pid, program, role }: TracedProcess, { at }: Call): Actor {
  return { at, pid, program, byLauncher: role === 'launcher' || undefined };
}
