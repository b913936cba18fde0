// Sorts a child's stdout into messages and stray text, and names framing faults instead of letting requests time out.
import { type Timeline, warn } from '../../../shared/entries.ts';
import { Failure } from '../../../shared/failure.ts';
import type { Steps } from '../../../shared/steps.ts';
import {
  isId,
  type ParsedMessage,
  parseInSteps,
  parseMessages,
  type Receiver,
  refuseIfDeep,
  takesSteps,
  tooLarge,
} from '../transport.ts';
import { LineSplitter } from '../../base/line-splitter.ts';
import { WorkQueue } from '../../base/work-queue.ts';

const LINE_END_PATIENCE = 1000;
const LONGEST_INDENTED_MESSAGE = 16 * 2 ** 20;
const FAULTS = {
  indented: 'The server spread a message over several lines.',
  header: 'The server put a Content-Length header before a message, as language servers do.',
  unterminated: 'The server wrote a message without a line end after it.',
};

export class StdoutReader {
  hasReadMessage = false;
  /** Holds a long line while it is read in steps, and all that came after it. */
  readonly queue = new WorkQueue();
  private readonly lines: LineSplitter;
  /** Stray lines since one that opened a JSON object. */
  private indented: string | undefined;
  /** Stray lines of one read, which are masked together. */
  private readonly stray: string[] = [];
  private lengthHeader: string | undefined;
  private lineEndTimer: NodeJS.Timeout | undefined;
  private overflowed = false;

  constructor(
    private readonly timeline: Timeline,
    private readonly receiver: Receiver,
    limit: number,
    onFatal: (failure: Failure) => void,
  ) {
    this.lines = new LineSplitter(
      (line) => {
        if (this.queue.busy || takesSteps(timeline, line)) void this.queue.add(this.readLineInSteps(line));
        else this.readLine(line);
      },
      limit,
      () => {
        this.overflowed = true;
        this.queue.finish();
        this.flush();
        onFatal(tooLarge(limit));
      },
    );
  }

  push(chunk: string): void {
    if (this.overflowed) return;
    clearTimeout(this.lineEndTimer);
    this.lines.push(chunk);
    this.queue.after(() => {
      this.flush();
      clearTimeout(this.lineEndTimer);
      if (chunk.endsWith('}')) this.lineEndTimer = setTimeout(() => this.checkUnfinished(), LINE_END_PATIENCE);
    });
  }

  end(): void {
    this.queue.finish();
    clearTimeout(this.lineEndTimer);
    this.readLine(this.lines.take());
    this.flush();
  }

  private flush(): void {
    if (this.stray.length > 0) this.timeline.report({ kind: 'stdout', text: this.stray.splice(0).join('\n') });
  }

  private *readLineInSteps(line: string): Steps {
    const message = takesSteps(this.timeline, line) ? yield* parseInSteps(this.timeline, line) : undefined;
    if (message) this.deliver(message);
    else this.readLine(line);
  }

  private readLine(line: string): void {
    const marked = line.charCodeAt(0) === 0xfeff;
    if (marked)
      warn(
        this.timeline,
        'byte order mark',
        'A line on stdout began with a UTF-8 byte order mark. Many clients cannot read past one.',
      );
    const content = marked ? line.slice(1) : line;
    const deep = refuseIfDeep(this.timeline, content);
    if (deep?.answers !== undefined) this.receiver.lost(deep.answers, deep.failure);
    if (deep) return;
    const messages = parseMessages(content);
    for (const message of messages) this.deliver(message);
    if (messages.length === 0 && line.trim() !== '') this.readStray(line);
  }

  private deliver({ text, value, batched }: ParsedMessage): void {
    this.flush();
    this.hasReadMessage = true;
    this.indented = this.lengthHeader = undefined;
    const entry = this.timeline.message({ dir: 'in', text, value, note: batched ? 'batched' : undefined });
    this.receiver.received({ text, value, batched, entry });
  }

  private readStray(line: string): void {
    this.stray.push(line);
    const header = /content-length: *\d+$/i.exec(line);
    if (header) {
      // With such framing, one message's body runs straight into the next one's header.
      this.reportFault('header', parseMessages(line.slice(0, header.index)));
      this.lengthHeader = header[0];
      return;
    }
    if (line.startsWith('{')) this.indented = line;
    else if (this.indented !== undefined)
      this.indented = this.indented.length > LONGEST_INDENTED_MESSAGE ? undefined : `${this.indented}\n${line}`;
    if (this.indented === undefined || !(line.startsWith('}') || (line.endsWith('}') && this.indented.length < 4096)))
      return;
    const messages = parseMessages(this.indented);
    if (messages.length > 0 || line.startsWith('}')) this.indented = undefined;
    this.reportFault('indented', messages);
  }

  private checkUnfinished(): void {
    const messages = parseMessages(this.lines.unfinished);
    if (messages.length === 0) return;
    this.timeline.report({ kind: 'stdout', text: this.lines.take() });
    this.reportFault(this.lengthHeader ? 'header' : 'unterminated', messages);
  }

  private reportFault(fault: keyof typeof FAULTS, messages: ParsedMessage[]): void {
    const hint = 'stdio needs one message per line, each ended by a line feed, with nothing before it.';
    for (const { text, value } of messages) {
      this.flush();
      warn(this.timeline, 'framing fault', `${FAULTS[fault]} ${hint}`);
      const evidence = fault === 'header' ? `${this.lengthHeader ?? ''}\n\n${text}` : text;
      if (isId(value.id) && value.method === undefined)
        this.receiver.lost(value.id, new Failure('framing', FAULTS[fault], { hint, evidence }));
    }
  }
}
