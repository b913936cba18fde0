// Which process each thread belongs to, what it runs, and on whose behalf.
import { basename } from 'node:path';

const LAUNCHER = /^((npm|npx)(-cli)?|pnpm|pnpx|yarn|bunx|corepack|uvx?|pipx)(\.[cm]?js)?$/;
const SHIM = /\/(shims|\.(py|rb|nod)env\/(libexec|bin|plugins)|\.asdf\/bin|\.volta\/bin)\//;
const INTERPRETER = /^(node|python[\d.]*|ruby)$/;
/** How uv asks each Python, and the C library, about itself. */
const UV_QUERY = /from python\.get_interpreter_info import main|^\/lib\S*\/ld-[\w.-]+( --version)?$/;

export interface TracedProcess {
  pid: number;
  program: string;
  /** A `shim` is a version manager's script, on its way to the real program. */
  role: 'server' | 'launcher' | 'shim';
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

  begin(pid: number): void {
    this.first = { pid, program: '', role: 'server' };
    this.byThread.set(pid, this.first);
  }

  cloned(parent: TracedProcess, tid: number, isThread: boolean): void {
    this.byThread.set(tid, isThread ? parent : { ...parent, pid: tid });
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
    const script = INTERPRETER.test(name) ? basename(args[1] ?? '') : name;
    // `#!/usr/bin/env node` starts the same script again.
    const isRestart = args.slice(1, 3).includes(program);
    const isQuery = role === 'launcher' && /^uvx?$/.test(basename(program)) && UV_QUERY.test(args.join(' '));
    traced.program = path;
    // What a launcher starts, an install script included, is the package's code, whatever it is called.
    if ((isStarting && LAUNCHER.test(script)) || isQuery) traced.role = 'launcher';
    else if (SHIM.test(path) || (role === 'shim' && !(INTERPRETER.test(name) && !isRestart))) traced.role = 'shim';
    else traced.role = 'server';
    return isStarting || isRestart || isQuery || role === 'shim';
  }
}
