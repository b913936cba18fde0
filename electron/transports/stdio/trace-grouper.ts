// Finds where a stack trace begins and ends among lines of stderr. Every line comes out once, in order.
import {
  ERROR_NAME,
  LONGEST_FRAME,
  PYTHON_FRAME,
  RUST_PANIC,
  SOURCE_PLACE,
  withoutColour,
} from '../../../shared/stack-trace.ts';

const IN_EVERY_TRACE = ['  at ', '\tat ', 'File "', 'Traceback', 'panic', 'goroutine '];
/** How a trace may begin whose frames are yet to be read. */
const BEFORE_FRAMES = /Exception|exception|\.\w*Error|fatal error|\.[cm]?[jt]sx?:\d|node:/;
const LONGEST_BEGINNING = 1000;
const MOST_MESSAGE_LINES = 40;
const MOST_LINES = 2000;
const AT = /^\s+at (?:.*[\d)](?: \{|,| ~?\[.*\])?|<anonymous>)$/;
const IS_CALL = /:\d|\)/;
const TRACEBACK = /^[\s+|╭─]*(?:Exception Group )?Traceback \(most recent call last\)/;
const CHAINED = /^\s*(?:During handling of the above exception|The above exception was the direct cause)/;
const GO_PANIC = /^(?:panic: |fatal error: |goroutine \d+ \[)|http: panic serving /;
/** Java and .NET write a trace in pieces. Node writes all but the quoted source at once, so `Error:` is not waited on. */
const QUALIFIED = /^Exception in thread |^Unhandled exception|^(?:\w+\.)+\w*(?:Error|Exception)\b/;

/** Asked once for each read, so that a flood is not looked at line by line. */
export function mayHoldTrace(text: string): boolean {
  return IN_EVERY_TRACE.some((sign) => text.includes(sign)) || BEFORE_FRAMES.test(text.slice(-LONGEST_BEGINNING));
}

interface Grammar {
  frame: RegExp;
  /** Whether `line` is still part of a trace whose last line, blank ones aside, is `last`. */
  continues: (line: string, last: string) => boolean;
}

const CALLS: Grammar = {
  frame: AT,
  continues: (line) => /^(?:\s|Caused by: |--- End of |\}$|Node\.js v\d)/.test(line),
};
const PYTHON: Grammar = {
  frame: /^[ |]+File "|│ \S+\.py:\d/,
  continues(line, last) {
    if (CHAINED.test(line)) return true;
    if (CHAINED.test(last)) return TRACEBACK.test(line) || /^\s/.test(line);
    // The message is the first line at the margin, and a group ends with a rule.
    if (/^\s*\+-+$/.test(last)) return /^\s+[+|]/.test(line);
    return /^[\s│╭╰]/.test(last) || TRACEBACK.test(last);
  },
};
const GO: Grammar = {
  frame: /^\t.+\.(?:go|s):\d/,
  continues: (line) => /^(?:\t|goroutine \d+ |created by |\S+\(.*\)$)/.test(line),
};
const RUST: Grammar = {
  frame: RUST_PANIC,
  continues: (line, last) =>
    (RUST_PANIC.test(last) && last.endsWith(':')) || /^(?:\s|stack backtrace:|note: )/.test(line),
};

function grammarOpenedBy(line: string): Grammar | undefined {
  if (TRACEBACK.test(line) || PYTHON_FRAME.test(line)) return PYTHON;
  if (RUST_PANIC.test(line)) return RUST;
  if (GO_PANIC.test(line)) return GO;
  return SOURCE_PLACE.test(line) || ERROR_NAME.test(line) ? CALLS : undefined;
}

interface Open {
  grammar: Grammar;
  lines: string[];
  /** How many of them are surely part of it. The rest are blank. */
  sure: number;
  first: string;
  last: string;
  hasFrame: boolean;
  began: number;
}

export class TraceGrouper {
  private open: Open | undefined;
  /** It is the heading, if frames follow. */
  private previous: string | undefined;

  constructor(
    private readonly onLine: (line: string) => void,
    private readonly onTrace: (lines: string[], began: number) => void,
  ) {}

  /** Whether what is held is worth waiting on. */
  get expectsMore(): boolean {
    const { open } = this;
    if (!open) return false;
    return open.hasFrame || open.grammar !== CALLS || QUALIFIED.test(open.first) || SOURCE_PLACE.test(open.first);
  }

  push(text: string): void {
    const line = withoutColour(text.slice(0, LONGEST_FRAME)).trimEnd();
    if (this.open && !this.belongs(this.open, line)) this.flush();
    const open = (this.open ??= this.begin(line));
    if (!open) {
      this.flush();
      this.previous = text;
      return;
    }
    open.lines.push(text);
    if (line === '') return;
    open.sure = open.lines.length;
    open.last = line;
    open.hasFrame ||= open.grammar.frame.test(line) && (open.grammar !== CALLS || IS_CALL.test(line));
  }

  flush(): void {
    const { open, previous } = this;
    this.open = this.previous = undefined;
    if (previous !== undefined) this.onLine(previous);
    if (open?.hasFrame) this.onTrace(open.lines.splice(0, open.sure), open.began);
    for (const line of open?.lines ?? []) this.onLine(line);
  }

  private begin(line: string): Open | undefined {
    const isFrame = AT.test(line) && IS_CALL.test(line);
    const grammar = isFrame ? CALLS : grammarOpenedBy(line);
    if (!grammar) return undefined;
    const lines = isFrame && this.previous ? [this.previous] : [];
    if (lines.length > 0) this.previous = undefined;
    this.flush();
    return { grammar, lines, sure: 0, first: line, last: line, hasFrame: false, began: performance.now() };
  }

  private belongs({ grammar, lines, first, last, hasFrame }: Open, line: string): boolean {
    if (lines.length >= (hasFrame ? MOST_LINES : MOST_MESSAGE_LINES)) return false;
    if (line === '') return true;
    if (hasFrame) return grammar.continues(line, last);
    const opened = grammarOpenedBy(line);
    if (!opened || (opened === CALLS ? /^\s/.test(line) : opened === grammar)) return true;
    // Node names the place and quotes the line before it names the error, and esbuild names the place after.
    return opened === CALLS && (SOURCE_PLACE.test(first) || line.includes(': ERROR: '));
  }
}
