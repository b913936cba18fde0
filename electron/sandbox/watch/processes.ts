// Which process each thread belongs to, what it runs, and on whose behalf.
import { basename } from 'node:path';

const LAUNCHER = /^((npm|npx)(-cli)?|pnpm|pnpx|yarn|bunx|corepack|uvx?|pipx)(\.[cm]?js)?$/;
const SHIM = /\/\.(py|rb|nod)env\/(shims|libexec|bin|plugins)\/|\/\.asdf\/(shims|bin|lib)\//;
const INTERPRETER = /^(node|python[\d.]*|ruby|bash|sh)$/;
/** How uv asks each Python, and the C library, about itself. */
const UV_QUERY = /from python\.get_interpreter_info import main|^\/lib\S*\/ld-[\w.-]+( --version)?$/;
/** A process that is older than this, in ms, has had its time to start listening. */
const STARTING_TIME = 3000;

export interface TracedProcess {
  pid: number;
  program: string;
  /** A `shim` is a version manager's script on its way to the real program, or something that such a script runs. */
  role: 'server' | 'launcher' | 'shim';
  /** How many programs it has run since it was made. */
  programs: number;
  /** A launcher made it. */
  isLaunched?: boolean;
  parent?: TracedProcess;
  /** When it was made, in epoch ms. */
  born?: number;
}

export class Processes {
  private readonly byThread = new Map<number, TracedProcess>();
  /** The process that the sandbox started. */
  first: TracedProcess | undefined;

  get(tid: number): TracedProcess | undefined {
    return this.byThread.get(tid);
  }

  living(): number[] {
    return [...new Set(Array.from(this.byThread.values(), ({ pid }) => pid))];
  }

  /** Whether a process other than this one, and those that started it, may still be starting. */
  isAnotherStarting(traced: TracedProcess, at: number): boolean {
    const line = new Set<number>();
    for (let one: TracedProcess | undefined = traced; one; one = one.parent) line.add(one.pid);
    return [...this.byThread.values()].some(({ pid, born = at }) => !line.has(pid) && at - born < STARTING_TIME);
  }

  begin(pid: number): void {
    this.first = { pid, program: '', role: 'server', programs: 0 };
    this.byThread.set(pid, this.first);
  }

  cloned(parent: TracedProcess, tid: number, isThread: boolean, born: number): void {
    const isLaunched = parent.role === 'launcher' || (parent.isLaunched && basename(parent.program) === 'sh');
    // Until a shim has handed over, all is its doing, even a process whose parent strace could not name in time.
    const role = this.first?.role === 'shim' ? 'shim' : parent.role;
    this.byThread.set(tid, isThread ? parent : { ...parent, role, pid: tid, programs: 0, isLaunched, parent, born });
  }

  ended(tid: number): void {
    this.byThread.delete(tid);
  }

  /** Notes a new program, and gives whether starting it was only a step on the way to the server. */
  executed(traced: TracedProcess, path: string, args: string[]): boolean {
    const { role, program } = traced;
    const name = basename(path);
    const isFirst = traced === this.first;
    const isStarting = isFirst && (program === '' || role !== 'server');
    // `#!/usr/bin/env node` starts the same script again.
    const isRestart = traced.programs > 0 && INTERPRETER.test(name) && args[1] === program;
    const isQuery = role === 'launcher' && /^uvx?$/.test(basename(program)) && UV_QUERY.test(args.join(' '));
    const isPackageBin =
      traced.isLaunched === true && /\/(node_modules\/\.bin|uv\/archive-v0\/[^/]+\/bin)\//.test(path);
    const staysShim = role === 'shim' && (!isFirst || isRestart);
    traced.program = path;
    traced.programs++;
    // Only the first process can take on a role. What a launcher starts is the package's code, whatever it is called.
    if (staysShim || (isStarting && SHIM.test(path))) traced.role = 'shim';
    else if (isQuery || (isStarting && LAUNCHER.test(INTERPRETER.test(name) ? basename(args[1] ?? '') : name)))
      traced.role = 'launcher';
    else traced.role = 'server';
    return isStarting || isRestart || isQuery || isPackageBin || staysShim;
  }
}
