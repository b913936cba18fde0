import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { type Timeline, warn } from '../../../shared/entries.ts';
import { messageOf } from '../../../shared/failure.ts';
import { LineSplitter } from '../../base/line-splitter.ts';
import { mayHoldTrace, TraceGrouper } from './trace-grouper.ts';

const KEPT_LINES = 10;
/** A longer line is passed on in pieces, which bounds memory. */
const LONGEST_LINE = 4 * 2 ** 20;
/** Most runtimes write a trace in pieces. After this many ms without one, it is over. */
const TRACE_PATIENCE = 80;
/** More reads than this empty any pipe, so a server that never falls silent is not waited for. */
const MOST_READS_AWAITED = 16;
/** Enough of a trace's start for Node's file, line and message. */
const TRACE_HEAD = 5;
const RECORD_MARK = '\u001eporthole ';

interface Listeners {
  /** Told of lines that may be a debugger's. */
  onDebuggerLine?: (line: string) => void;
  /** Set where Porthole's hooks run in the server. Their records are not its output. */
  onRecord?: (json: string) => void;
}

export class StderrReader {
  private readonly kept: string[] = [];
  private lastTrace: string[] = [];
  private readonly traces = new TraceGrouper(
    (line) => this.pending.push(line),
    (lines, began) => {
      this.flush();
      this.lastTrace = lines;
      this.timeline.report({ kind: 'stderr', text: lines.join('\n'), trace: { began } });
    },
  );
  /** Whether the lines that are being read need a look one by one. */
  private watchful = false;
  /** Such a line may have begun in an earlier read. */
  private isFirstOfRead = true;
  private quiet: NodeJS.Timeout | undefined;
  private reads = 0;

  private readonly lines = new LineSplitter(
    (line) => this.readLine(line),
    LONGEST_LINE,
    (piece) => this.readLine(piece, true),
  );
  private afterCarriageReturn = false;
  /** Lines of one read that are masked together. */
  private readonly pending: string[] = [];
  private midLine = false;
  private callbackFailed = false;

  constructor(
    private readonly timeline: Timeline,
    private readonly callback: ((line: string) => unknown) | undefined,
    private readonly listeners: Listeners = {},
  ) {}

  /** With the start of the trace that they end, which is where most runtimes name the file and the error. */
  get lastLines(): string[] {
    const { kept, lastTrace } = this;
    const end = kept.lastIndexOf(lastTrace.at(-1) ?? '\n');
    const cut = end === -1 ? [] : lastTrace.slice(0, -(end + 1));
    return [...cut.slice(0, TRACE_HEAD), ...(cut.length > TRACE_HEAD ? ['…'] : []), ...kept];
  }

  push(chunk: string): void {
    this.reads++;
    // Progress bars end their lines with a carriage return alone.
    const text = this.afterCarriageReturn && chunk.startsWith('\n') ? chunk.slice(1) : chunk;
    this.afterCarriageReturn = chunk.endsWith('\r');
    this.isFirstOfRead = true;
    this.watchful = this.traces.expectsMore || mayHoldTrace(text);
    this.lines.push(text.replace(/\r\n?/g, '\n'));
    clearTimeout(this.quiet);
    if (!this.traces.expectsMore) return this.settle();
    this.flush();
    this.quiet = setTimeout(() => this.settle(), TRACE_PATIENCE).unref();
  }

  async caughtUp(): Promise<void> {
    for (let round = 0, seen = -1; round < MOST_READS_AWAITED && seen < this.reads; round++) {
      seen = this.reads;
      // Pipes are polled between two turns.
      await nextTurn();
      await nextTurn();
    }
    if (!this.traces.expectsMore) return;
    await sleep(TRACE_PATIENCE);
    this.settle();
  }

  end(): void {
    const rest = this.lines.take();
    if (rest !== '' || this.midLine) this.readLine(rest);
    clearTimeout(this.quiet);
    this.settle();
  }

  private settle(): void {
    this.traces.flush();
    this.flush();
  }

  private flush(): void {
    if (this.pending.length > 0) this.timeline.report({ kind: 'stderr', text: this.pending.splice(0).join('\n') });
  }

  private readLine(text: string, continues = false): void {
    const { onRecord, onDebuggerLine } = this.listeners;
    const mark = onRecord && !continues && !this.midLine ? text.indexOf(RECORD_MARK) : -1;
    if (mark !== -1) {
      if (mark > 0) this.readLine(text.slice(0, mark));
      this.settle();
      return onRecord?.(text.slice(mark + RECORD_MARK.length));
    }
    if (continues) {
      this.settle();
      this.timeline.report({ kind: 'stderr', text, continues });
    } else if (!this.midLine && (this.watchful ||= this.isFirstOfRead && mayHoldTrace(text))) this.traces.push(text);
    else this.pending.push(text);
    this.isFirstOfRead = false;
    if (text.startsWith('ebug', 1)) onDebuggerLine?.(text);
    // A piece may begin in the middle of a secret, where masking would not know it.
    if (!this.midLine && this.kept.push(text) > KEPT_LINES) this.kept.shift();
    this.midLine = continues;
    try {
      const outcome = this.callback?.(text);
      if (outcome instanceof Promise) outcome.catch((error: unknown) => this.reportCallbackFailure(error));
    } catch (error) {
      this.reportCallbackFailure(error);
    }
  }

  private reportCallbackFailure(error: unknown): void {
    this.settle();
    if (!this.callbackFailed) warn(this.timeline, 'stderr callback failed', messageOf(error));
    this.callbackFailed = true;
  }
}
