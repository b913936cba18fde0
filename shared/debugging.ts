// What the window knows of exceptions and debuggers. All text is masked.
import type { Profile } from './profile.ts';

export interface Debugger {
  runtime: 'node' | 'python';
  /** Time limits stand still while it is `waiting` or `attached`. `missing` is a Python without debugpy. */
  state: 'waiting' | 'attached' | 'listening' | 'missing';
  address?: string;
  url?: string;
  interpreter?: string;
}

/** A frame in a source file of the server's project. */
export interface SourceFrame {
  /** Relative to the project. */
  path: string;
  line: number;
  column?: number;
  name?: string;
  /** The lines around it. `marked` is the span of the word that failed. */
  excerpt: { number: number; text: string; marked?: [start: number, end: number] }[];
  /** The file was saved after the exception, so the line may have moved. */
  changed: boolean;
}

export interface FailingLine {
  headline: string;
  /** The innermost first. */
  frames: SourceFrame[];
  /** The others, as the runtime named them. */
  elsewhere: string[];
  /** Whether all of those are in dependencies or the runtime. */
  inLibraries: boolean;
}

/** The numbers of a capture's entries from the sending of a call up to, and not including, `to`. */
export interface CallSpan {
  captureId: string;
  from: number;
  to: number;
}

export interface Happening {
  entry: number;
  kind: 'request' | 'stderr' | 'log' | 'stdout' | 'sandbox' | 'exception';
  text: string;
  /** A request's status, or a log's level. */
  outcome?: string;
  troubled: boolean;
}

export interface DuringCall {
  failing?: FailingLine;
  /** The last ones. */
  happenings: Happening[];
  earlier: number;
  /** Another call was sent meanwhile, so a line may be that one's. */
  overlapped: boolean;
}

const DEBUGGABLE =
  /(?:^|[\\/])(?:node|npm|npx|pnpm|pnpx|yarn|tsx|ts-node|python[\d.]*|py|uvx?|pipx|poetry|pdm|hatch|fastmcp|mcp)(?:\.exe|\.cmd)?$|\.(?:[cm]?[jt]s|py)$/i;

export function isDebuggable({ transport, command, demo }: Profile): boolean {
  return transport === 'stdio' && !demo && DEBUGGABLE.test(command);
}

/** How Node and Python word a slip in the code. An SDK passes on the message, mostly without the exception's name. */
const EXCEPTION_WORDINGS = [
  /\b(?:Type|Reference|Range|Syntax|Attribute|Key|Index|Name|Value|ZeroDivision)Error\b/,
  /Cannot (?:read|set|destructure) propert|Cannot convert undefined|before initialization|Assignment to constant/,
  / is not (?:a function|a constructor|defined|iterable|valid JSON|subscriptable|callable)\b/,
  /has no attribute|index out of range|division by zero|unsupported operand|can only concatenate|positional argument/,
  // Python's KeyError says only the key.
  /Error executing tool \S+ (?:'[^']*'|\d+)$/,
];

export function readsLikeException(message: string): boolean {
  return EXCEPTION_WORDINGS.some((wording) => wording.test(message.slice(0, 1000)));
}
