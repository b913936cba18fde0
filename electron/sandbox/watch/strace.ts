// How strace is run, and how its lines are read. Every string in them is in hexadecimal, so a server cannot forge one.

const OPENS = '?open,?creat,openat,?openat2,?rename,?renameat,renameat2,?link,linkat,?unlink,unlinkat';
const PROCESSES = 'execve,execveat,clone,?fork,?vfork';
const SENDS = 'connect,sendto,sendmsg,sendmmsg';
/** The longest argument that Linux takes, and more than the longest datagram. */
const LONGEST_STRING = 131_072;

export const STRACE_ARGUMENTS = [
  ['-f', '-q', '-ttt', '-xx', '-yy', '-s', String(LONGEST_STRING), '--seccomp-bpf', '--pidns-translation'],
  ['-e', `trace=${OPENS},${PROCESSES},${SENDS}`, '-e', 'signal=!SIGCHLD,SIGURG'],
  // Time for Porthole to open the port, and to get hold of a file that is about to be deleted.
  ['-e', 'inject=connect:delay_enter=20ms', '-e', 'inject=?unlink,unlinkat:delay_enter=20ms:when=1..16'],
].flat();

export interface Call {
  /** The thread. */
  tid: number;
  at: number;
  name: string;
  /** As strace prints them. */
  arguments: string;
}

export interface TraceReader {
  /** A call has begun. Its process may still be held there. */
  entered: (call: Call) => void;
  returned: (call: Call, result: string) => void;
  exited: (tid: number, how: string) => void;
  /** A line that is strace's own. */
  complained: (line: string) => void;
}

const LINE = /^(?:\[pid +(\d+)\] )?(\d+\.\d+) (.*)$/s;
const UNFINISHED = / <(unfinished|pid changed to \d+) \.\.\.>$/;

export const bytesOf = (hex: string): Buffer => Buffer.from(hex.replaceAll('\\x', ''), 'hex');
export const stringsIn = (text: string): string[] =>
  Array.from(text.matchAll(/"([\\x\da-f]*)"/g), ([, hex = '']) => bytesOf(hex).toString());
/** The path that strace puts after a descriptor. */
export function pathIn(text: string): string | undefined {
  const hex = /^\w+<(\\x[\\x\da-f]*)/.exec(text)?.[1];
  return hex && bytesOf(hex).toString();
}

export class TraceParser {
  /** The call that each thread is in. */
  readonly pending = new Map<number, Call>();

  constructor(private readonly reader: TraceReader) {}

  /** strace prints a call's arguments before the call is made, and ends the line only afterwards. */
  peek(unfinishedLine: string): void {
    if (/^[^(]{0,60} connect\(.*\}, \d+$/.test(unfinishedLine)) this.read(`${unfinishedLine} <unfinished ...>`);
  }

  read(line: string): void {
    const [, thread, seconds, text] = LINE.exec(line) ?? [];
    if (text === undefined) return line === '' ? undefined : this.reader.complained(line);
    // There is no id while only bubblewrap runs.
    if (thread === undefined || text.startsWith('---')) return;
    const tid = Number(thread);
    if (text.startsWith('+++')) {
      this.pending.delete(tid);
      return this.reader.exited(tid, text);
    }
    const [head = '', resumed, name = ''] = /^(?:<\.\.\. (\w+) resumed>|(\w+)\()/.exec(text) ?? [];
    const [args = '', result] = text
      .slice(head.length)
      .replace(UNFINISHED, '')
      .split(/\) += /);
    let call = this.pending.get(tid);
    if (resumed) {
      if (!call) return;
      call.arguments += args;
    } else if (call?.name !== name) {
      call = { tid, at: Number(seconds) * 1000, name, arguments: args };
      this.pending.set(tid, call);
      this.reader.entered(call);
    }
    if (result === undefined) return;
    this.pending.delete(tid);
    this.reader.returned(call, result);
  }
}
