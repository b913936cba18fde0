// Knows from a server's command and stderr whether a debugger holds it, and stops the time limits meanwhile.
import type { Debugger } from '../../../shared/debugging.ts';
import { PauseClock } from '../../base/pausable-timeout.ts';
import type { Launch } from '../../process/launch.ts';

const NODE_LISTENS = /^Debugger listening on (ws:\/\/([\w.:[\]-]+)\/[\w-]+)$/;
const DEBUGPY_LISTENS = /^debugpy is listening on ([\d.:]+)$/;
const DEBUGPY_MISSING = /^debugpy is not installed for (.{1,500})$/;
const DEBUGPY_WAITS = /\bdebugpy .*--listen (?:(\S+):)?(\d+)/;
const RUNS_SCRIPT = /[\\/](npm|pnpm|yarn)(\.\w+)? (?!exec |dlx |x )/;

export class DebuggerWatch {
  current: Debugger | undefined;
  onChange: () => void = () => {};
  private readonly clock = new PauseClock();
  readonly pausedTime = this.clock.total;
  private endPause: (() => void) | undefined;
  private mayWait = true;
  /** Otherwise any server could switch off its own time limits, by printing a line. */
  private isExpected = false;

  get holds(): boolean {
    return this.endPause !== undefined;
  }

  started({ executable, arguments: words, environment, additions }: Launch): void {
    const line = [executable, ...words, environment.get('NODE_OPTIONS')].join(' ');
    this.isExpected = additions?.purpose === 'debugging' || line.includes('--inspect') || RUNS_SCRIPT.test(line);
    // Node announces itself in the same words whether or not it waits. A flag inside an npm script cannot be seen.
    this.mayWait = additions?.purpose === 'debugging' || /--inspect-(brk|wait)/.test(line) || !/--inspect\b/.test(line);
    const [, host = '127.0.0.1', port] = DEBUGPY_WAITS.exec(line) ?? [];
    if (port && words.includes('--wait-for-client'))
      this.enter({ runtime: 'python', state: 'waiting', address: `${host}:${port}` });
  }

  readLine(line: string): void {
    if (!this.isExpected) return;
    const [, url, address] = NODE_LISTENS.exec(line) ?? [];
    const [python, interpreter] = [DEBUGPY_LISTENS.exec(line)?.[1], DEBUGPY_MISSING.exec(line)?.[1]];
    const { current } = this;
    if (address) this.enter({ runtime: 'node', state: this.mayWait ? 'waiting' : 'listening', address, url });
    else if (python) this.enter({ runtime: 'python', state: 'waiting', address: python });
    else if (interpreter) this.enter({ runtime: 'python', state: 'missing', interpreter });
    else if (current && line === 'Debugger attached.') this.enter({ ...current, state: 'attached' });
    else if (current && line.startsWith('Debugger ending on ')) this.enter({ ...current, state: 'listening' });
  }

  /** A server that speaks is not waiting. debugpy does not say that it was attached to, but nothing else lets it go on. */
  answered(): void {
    const { current } = this;
    this.mayWait = false;
    if (current?.state === 'waiting')
      this.enter({ ...current, state: current.runtime === 'python' ? 'attached' : 'listening' });
  }

  enter(next: Debugger | undefined): void {
    if (next === this.current) return;
    this.endPause?.();
    this.endPause = next?.state === 'waiting' || next?.state === 'attached' ? this.clock.pause() : undefined;
    this.current = next;
    this.onChange();
  }
}
