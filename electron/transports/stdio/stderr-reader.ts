import { type Timeline, warn } from '../../../shared/entries.ts';
import { messageOf } from '../../../shared/failure.ts';
import { LineSplitter } from '../../base/line-splitter.ts';

const KEPT_LINES = 10;
/** A longer line is passed on in pieces, which bounds memory. */
const LONGEST_LINE = 4 * 2 ** 20;

export class StderrReader {
  readonly lastLines: string[] = [];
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
  ) {}

  push(chunk: string): void {
    // Progress bars end their lines with a carriage return alone.
    const text = this.afterCarriageReturn && chunk.startsWith('\n') ? chunk.slice(1) : chunk;
    this.afterCarriageReturn = chunk.endsWith('\r');
    this.lines.push(text.replace(/\r\n?/g, '\n'));
    this.flush();
  }

  end(): void {
    const rest = this.lines.take();
    if (rest !== '' || this.midLine) this.readLine(rest);
    this.flush();
  }

  private flush(): void {
    if (this.pending.length > 0) this.timeline.report({ kind: 'stderr', text: this.pending.splice(0).join('\n') });
  }

  private readLine(text: string, continues = false): void {
    if (continues) {
      this.flush();
      this.timeline.report({ kind: 'stderr', text, continues });
    } else this.pending.push(text);
    // A piece may begin in the middle of a secret, where masking would not know it.
    if (!this.midLine && this.lastLines.push(text) > KEPT_LINES) this.lastLines.shift();
    this.midLine = continues;
    try {
      const outcome = this.callback?.(text);
      if (outcome instanceof Promise) outcome.catch((error: unknown) => this.reportCallbackFailure(error));
    } catch (error) {
      this.reportCallbackFailure(error);
    }
  }

  private reportCallbackFailure(error: unknown): void {
    this.flush();
    if (!this.callbackFailed) warn(this.timeline, 'stderr callback failed', messageOf(error));
    this.callbackFailed = true;
  }
}
